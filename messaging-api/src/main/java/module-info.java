/** The API that applications compile against, and the port that brokers implement. */
module dev.waybill {
    requires static transitive org.jspecify;

    exports dev.waybill;
    exports dev.waybill.spi;

    uses dev.waybill.spi.EngineProvider;
}
