/** The way out: validate, egress behaviours, encode, then forward within the send window. */
@NullMarked
package dev.waybill.core.send;

import org.jspecify.annotations.NullMarked;
