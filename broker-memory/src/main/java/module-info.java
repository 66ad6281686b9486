/** The {@code memory://} broker, and a broker with a virtual clock for unit tests. */
module dev.waybill.memory {
    requires transitive dev.waybill;
    requires dev.waybill.core;
    requires static org.junit.jupiter.api;

    exports dev.waybill.memory;

    provides dev.waybill.spi.TransportProvider with
            dev.waybill.memory.transport.MemoryProvider;
}
