package dev.waybill.examples;

import dev.waybill.testservers.KafkaServer;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.support.TypeBasedParameterResolver;

/** Gives every test that asks the same Kafka, which JUnit closes after the last. */
final class SharedKafka extends TypeBasedParameterResolver<KafkaServer> {

    @Override
    public KafkaServer resolveParameter(ParameterContext parameter, ExtensionContext context) {
        return context.getRoot()
                .getStore(ExtensionContext.Namespace.GLOBAL)
                .computeIfAbsent(SharedKafka.class, key -> KafkaServer.start(), KafkaServer.class);
    }
}
