package dev.waybill.spring.autoconfigure;

import static dev.waybill.spi.Text.printable;
import static java.util.stream.Collectors.joining;

import dev.waybill.EgressBehavior;
import dev.waybill.InvalidMessageException;
import dev.waybill.Outgoing;
import dev.waybill.Receipt;
import dev.waybill.spring.handlers.PayloadCheck;
import jakarta.validation.ConstraintViolation;
import jakarta.validation.Validator;
import java.util.Collection;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Checks payloads against their Bean Validation constraints, on the way out and before annotated methods. */
final class BeanValidation implements PayloadCheck {
    private final Validator validator;
    private final ClassValue<Boolean> constrained = new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
            return validator.getConstraintsForClass(type).isBeanConstrained();
        }
    };

    BeanValidation(Validator validator) {
        this.validator = validator;
    }

    @Override
    public void check(Object payload) {
        if (constrained.get(payload.getClass())) {
            Set<ConstraintViolation<Object>> violations = validator.validate(payload);
            if (!violations.isEmpty()) {
                throw new InvalidMessageException(violations.stream()
                        .map(violation -> printable(violation.getPropertyPath() + " " + violation.getMessage())
                                .strip())
                        .sorted()
                        .limit(10)
                        .collect(joining("; ", "The " + payload.getClass().getSimpleName() + " is invalid: ", ".")));
            }
        } else if (payload instanceof Collection<?> elements) {
            elements.stream().filter(Objects::nonNull).forEach(this::check);
        }
    }

    CompletableFuture<Receipt> send(Outgoing message, EgressBehavior.Chain chain) {
        Object payload = message.payload();
        if (payload != null) {
            check(payload);
        }
        return chain.proceed(message);
    }
}
