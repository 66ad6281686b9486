/** Waybill beside each broker's bare client. Start at {@link dev.waybill.benchmarks.Bench}. */
@NullMarked
package dev.waybill.benchmarks;

import org.jspecify.annotations.NullMarked;
