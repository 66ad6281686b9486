/** The Google Pub/Sub transport. */
module dev.waybill.pubsub {
    requires transitive dev.waybill;
    requires transitive gax;
    requires com.google.api.apicommon;
    requires com.google.common;
    requires com.google.protobuf;
    requires gax.grpc;
    requires google.cloud.pubsub;
    requires io.grpc;
    requires org.slf4j;
    requires proto.google.cloud.pubsub.v1;

    exports dev.waybill.pubsub;

    provides dev.waybill.spi.TransportProvider with
            dev.waybill.pubsub.PubSubProvider;
}
