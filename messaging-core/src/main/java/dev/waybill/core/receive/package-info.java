/** The way in: one thread for each receiver polls it, within the window, and acknowledges. */
@NullMarked
package dev.waybill.core.receive;

import org.jspecify.annotations.NullMarked;
