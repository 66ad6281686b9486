/** The engine, which implements {@code MessageBroker} once over any transport. */
module dev.waybill.core {
    requires transitive dev.waybill;
    requires transitive tools.jackson.databind;
    requires io.github.resilience4j.circuitbreaker;
    requires io.github.resilience4j.core;
    requires org.slf4j;

    exports dev.waybill.json;
    exports dev.waybill.core.boot to
            dev.waybill.memory;
    exports dev.waybill.core.runtime to
            dev.waybill.memory;

    uses dev.waybill.spi.TransportProvider;

    provides dev.waybill.spi.EngineProvider with
            dev.waybill.core.boot.CoreProvider;
}
