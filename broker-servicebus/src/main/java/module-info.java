/** The Azure Service Bus transport. */
module dev.waybill.servicebus {
    requires transitive dev.waybill;
    requires transitive com.azure.messaging.servicebus;
    requires org.apache.qpid.proton.j;
    requires org.slf4j;

    exports dev.waybill.servicebus;

    provides dev.waybill.spi.TransportProvider with
            dev.waybill.servicebus.ServiceBusProvider;
}
