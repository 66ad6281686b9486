/** A small order system that runs on any broker. */
@NullMarked
package dev.waybill.examples.demo;

import org.jspecify.annotations.NullMarked;
