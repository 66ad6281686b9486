/** The Kafka transport. */
module dev.waybill.kafka {
    requires transitive dev.waybill;
    requires kafka.clients;
    requires org.slf4j;
    // Kafka's client is an automatic module, and so cannot ask for these itself.
    requires com.github.luben.zstd_jni;
    requires java.management;
    requires java.security.sasl;

    exports dev.waybill.kafka;

    provides dev.waybill.spi.TransportProvider with
            dev.waybill.kafka.KafkaProvider;
}
