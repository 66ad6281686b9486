package dev.waybill.spring.autoconfigure;

import dev.waybill.BrokerAccessException;
import dev.waybill.BrokerUnavailableException;
import dev.waybill.ConfigurationException;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.spi.Causes;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanCreationException;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Reports Waybill's start-up errors without a stack trace. Their messages never hold a secret. */
@Order(Ordered.HIGHEST_PRECEDENCE)
final class WaybillFailureAnalyzer implements FailureAnalyzer {
    private static final Map<Class<?>, String> ACTIONS = Map.of(
            ConfigurationException.class,
            "Correct that in the waybill.* properties, such as waybill.url, in the dependencies or in the code.",
            BrokerAccessException.class,
            "Check the credentials in the broker's URL, their rights, and the broker's certificate.",
            BrokerUnavailableException.class,
            "Start the broker, or correct its URL. If it is only slow to answer, raise connect-timeout.",
            MessagingNotSupportedException.class,
            "Do without that feature, or use a broker that has it.");

    @Override
    public @Nullable FailureAnalysis analyze(Throwable failure) {
        return Causes.of(failure)
                .filter(cause -> ACTIONS.containsKey(cause.getClass()))
                .findFirst()
                .map(cause ->
                        new FailureAnalysis(where(failure) + cause.getMessage(), ACTIONS.get(cause.getClass()), cause))
                .orElse(null);
    }

    /** The innermost bean says which of several brokers is meant. */
    private static String where(Throwable failure) {
        return Causes.of(failure)
                .filter(BeanCreationException.class::isInstance)
                .reduce((outer, inner) -> inner)
                .map(cause -> "The bean " + ((BeanCreationException) cause).getBeanName() + " could not be created. ")
                .orElse("");
    }
}
