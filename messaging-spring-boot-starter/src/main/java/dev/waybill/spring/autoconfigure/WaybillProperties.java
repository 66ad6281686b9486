package dev.waybill.spring.autoconfigure;

import java.time.Duration;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The properties that belong to no one broker.
 *
 * @param brokers Further brokers by name, each with the properties that the default broker has under waybill.
 * @param consume Whether annotated methods are subscribed. If not, they are only checked.
 * @param validation Whether payloads pass the application's Bean Validation, when sent and before annotated methods.
 * @param outbox The transactional outbox.
 * @param inbox The transactional inbox.
 */
@ConfigurationProperties("waybill")
public record WaybillProperties(
        @DefaultValue Map<String, BrokerProperties> brokers,
        @DefaultValue("true") boolean consume,
        @DefaultValue("true") boolean validation,
        @DefaultValue OutboxProperties outbox,
        @DefaultValue InboxProperties inbox) {

    /**
     * The outbox's properties.
     *
     * @param enabled Whether there is an Outbox bean, which bridged events go through. It needs messaging-jdbc.
     * @param broker The named broker that it relays to. The default is the primary broker.
     * @param table Its table. The default is waybill_outbox.
     * @param createTables Whether missing tables are created.
     * @param relay Whether this instance relays, besides writing.
     * @param pollInterval How often the relay looks for other instances' rows. The default is 1s.
     * @param takeoverAfter When a silent relay's work is taken over. The default is 10s.
     */
    public record OutboxProperties(
            @DefaultValue("false") boolean enabled,
            @DefaultValue("") String broker,
            @Nullable String table,
            @DefaultValue("false") boolean createTables,
            @DefaultValue("true") boolean relay,
            @Nullable Duration pollInterval,
            @Nullable Duration takeoverAfter) {}

    /**
     * The inbox's properties.
     *
     * @param enabled Whether groups' handlers run in a transaction that records the message, and skip one that is
     *     recorded. It needs messaging-jdbc.
     * @param except The groups that it does not apply to.
     * @param table Its table. The default is waybill_inbox.
     * @param createTables Whether a missing table is created.
     * @param retention How long a message is remembered. The default is 30d.
     */
    public record InboxProperties(
            @DefaultValue("false") boolean enabled,
            @DefaultValue Set<String> except,
            @Nullable String table,
            @DefaultValue("false") boolean createTables,
            @Nullable Duration retention) {}
}
