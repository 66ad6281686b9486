/** The RabbitMQ transport. */
module dev.waybill.rabbitmq {
    requires transitive dev.waybill;
    requires transitive com.rabbitmq.client;
    requires org.slf4j;
    // RabbitMQ's client is an automatic module, and so cannot ask for these itself.
    requires java.security.sasl;
    requires java.sql;

    exports dev.waybill.rabbitmq;

    provides dev.waybill.spi.TransportProvider with
            dev.waybill.rabbitmq.RabbitProvider;
}
