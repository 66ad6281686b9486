/** The {@code waybill} command, over the public API alone. */
@NullMarked
package dev.waybill.cli;

import org.jspecify.annotations.NullMarked;
