/** The NATS JetStream transport. */
@SuppressWarnings("requires-transitive-automatic") // NatsCustomizer takes the client's builder.
module dev.waybill.nats {
    requires transitive dev.waybill;
    requires transitive io.nats.jnats;
    requires org.slf4j;
    // The client is an automatic module, and so cannot ask for this itself.
    requires java.logging;

    exports dev.waybill.nats;
    exports dev.waybill.nats.socket to
            io.nats.jnats;

    provides dev.waybill.spi.TransportProvider with
            dev.waybill.nats.NatsProvider;
}
