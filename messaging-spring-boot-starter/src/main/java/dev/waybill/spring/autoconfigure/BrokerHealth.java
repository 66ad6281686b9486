package dev.waybill.spring.autoconfigure;

import dev.waybill.spring.handlers.Brokers;
import dev.waybill.spring.handlers.Handlers;
import java.util.List;
import java.util.Map;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Up while every broker answers, and the handlers have started and are attached. */
record BrokerHealth(Brokers brokers, Handlers handlers) implements HealthIndicator {
    @Override
    public Health health() {
        Health.Builder health = handlers.isRunning() ? Health.up() : Health.outOfService();
        brokers.all().forEach((name, broker) -> {
            List<String> problems = broker.health().problems();
            health.withDetail(name, Map.of("broker", broker.brokerName(), "problems", problems));
            if (!problems.isEmpty()) {
                health.down();
            }
        });
        return health.build();
    }
}
