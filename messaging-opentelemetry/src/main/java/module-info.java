/** Traces, metrics and logging context by the OpenTelemetry conventions. */
@SuppressWarnings("requires-transitive-automatic") // WaybillTelemetry takes an OpenTelemetry.
module dev.waybill.opentelemetry {
    requires transitive dev.waybill;
    requires transitive io.opentelemetry.api;
    requires io.opentelemetry.context;
    requires org.slf4j;
    // OpenTelemetry's are automatic modules, and so cannot ask for this themselves.
    requires java.logging;

    exports dev.waybill.opentelemetry;
}
