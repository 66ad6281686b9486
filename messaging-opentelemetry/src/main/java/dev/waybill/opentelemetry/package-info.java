/** Traces, metrics and logging context for a broker. Start at {@link dev.waybill.opentelemetry.WaybillTelemetry}. */
@NullMarked
package dev.waybill.opentelemetry;

import org.jspecify.annotations.NullMarked;
