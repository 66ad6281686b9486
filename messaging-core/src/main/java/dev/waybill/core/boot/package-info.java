/** Wires the engine together. Exported only to the test broker, which brings its own clock. */
@NullMarked
package dev.waybill.core.boot;

import org.jspecify.annotations.NullMarked;
