/** The Redis Streams transport. */
module dev.waybill.redis {
    requires transitive dev.waybill;
    requires transitive lettuce.core;
    requires io.netty.buffer;
    requires io.netty.common;
    requires org.slf4j;
    // Lettuce is an automatic module, and so cannot ask for these itself.
    requires io.netty.handler;
    requires io.netty.resolver.dns;
    requires org.reactivestreams;

    exports dev.waybill.redis;

    provides dev.waybill.spi.TransportProvider with
            dev.waybill.redis.RedisProvider;
}
