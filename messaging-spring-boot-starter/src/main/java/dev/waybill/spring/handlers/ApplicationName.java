package dev.waybill.spring.handlers;

import java.util.Optional;
import org.springframework.core.env.Environment;

/** {@code spring.application.name}, as the default for groups and for the instance's name. */
public final class ApplicationName {
    private ApplicationName() {}

    /** The name, with hyphens for its spaces. Replacing anything else could give two applications one group. */
    public static Optional<String> of(Environment environment) {
        return Optional.ofNullable(environment.getProperty("spring.application.name"))
                .filter(name -> !name.isBlank())
                .map(name -> name.strip().replaceAll("\\s+", "-"));
    }
}
