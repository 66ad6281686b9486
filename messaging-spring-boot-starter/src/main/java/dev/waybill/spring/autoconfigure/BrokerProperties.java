package dev.waybill.spring.autoconfigure;

import dev.waybill.BrokerBuilder;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.PropertyMapper;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/**
 * One broker's properties. One that is not set comes from the URL's query, or has Waybill's default.
 *
 * @param url The broker, such as kafka://localhost:9092. Its module must be on the class path.
 * @param name This instance's name in logs, in the CloudEvents source and in the reply inbox. The default is
 *     spring.application.name.
 * @param provision Whether missing topics and groups are created. The default is true.
 * @param topicWait With provisioning off, how long to wait for a missing topic. The default is 0.
 * @param connectTimeout The limit on connecting, and on each call that manages the broker. The default is 10s.
 * @param sendTimeout How long a send may stay unconfirmed. The default is 30s.
 * @param requestTimeout How long a request waits for its reply unless it says otherwise. The default is 5s.
 * @param closeTimeout The limit on draining handlers, and on closing. The default is 20s.
 * @param slowHandlerWarning When a running handler is logged. The default is 30s.
 * @param sendWindowMessages How many sends may be unconfirmed. The default is 32768.
 * @param sendWindowBytes How many bytes may be unconfirmed. The default is 16MB.
 * @param options Any other option as the URL's query would give it, such as native.linger.ms or bind.topic.orders.
 * @param meters Whether sends and handlers are measured with the application's MeterRegistry.
 * @param telemetry Whether messaging-opentelemetry is used with the application's OpenTelemetry.
 */
@ConfigurationProperties("waybill")
public record BrokerProperties(
        @Nullable String url,
        @Nullable String name,
        @Nullable Boolean provision,
        @Nullable Duration topicWait,
        @Nullable Duration connectTimeout,
        @Nullable Duration sendTimeout,
        @Nullable Duration requestTimeout,
        @Nullable Duration closeTimeout,
        @Nullable Duration slowHandlerWarning,
        @Nullable Integer sendWindowMessages,
        @Nullable DataSize sendWindowBytes,
        @DefaultValue Map<String, String> options,
        @DefaultValue("true") boolean meters,
        @DefaultValue("true") boolean telemetry) {

    boolean hasUrl() {
        return StringUtils.hasText(url);
    }

    void applyTo(BrokerBuilder builder) {
        options.forEach(builder::option);
        PropertyMapper map = PropertyMapper.get();
        map.from(url).whenHasText().to(builder::url);
        map.from(name).whenHasText().to(builder::name);
        map.from(provision).to(builder::provision);
        map.from(topicWait).to(builder::topicWait);
        map.from(connectTimeout).to(builder::connectTimeout);
        map.from(sendTimeout).to(builder::sendTimeout);
        map.from(requestTimeout).to(builder::requestTimeout);
        map.from(closeTimeout).to(builder::closeTimeout);
        map.from(slowHandlerWarning).to(value -> builder.option("slowHandlerWarning", value.toString()));
        map.from(sendWindowMessages).to(value -> builder.option("sendWindowMessages", value.toString()));
        map.from(sendWindowBytes).to(value -> builder.option("sendWindowBytes", Long.toString(value.toBytes())));
    }

    /** Leaves out the URL and the options, which may hold secrets. */
    @Override
    public String toString() {
        return "BrokerProperties[name=" + name + "]";
    }
}
