/** Reads the URL and the options, and finds the transport that they name. */
@NullMarked
package dev.waybill.core.config;

import org.jspecify.annotations.NullMarked;
