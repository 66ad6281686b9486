package dev.waybill.spring.test;

import dev.waybill.spring.autoconfigure.WaybillAutoConfiguration;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Import;

/**
 * Replaces every configured broker in a Spring test with an {@code InMemoryBroker}, whatever the URLs say. The test
 * injects that type for the primary broker, or {@link InMemoryBrokers} for named ones.
 *
 * <p>Each test gets empty brokers, with the annotated methods subscribed, while the context stays cached. Afterwards
 * they are drained, so an assertion that fails in a handler fails the test. An application that subscribes in its own
 * code as it starts gets a new context for each test instead. Tests that share a context must not run in parallel.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.TYPE)
@Import(InMemoryBrokers.class)
@ImportAutoConfiguration(WaybillAutoConfiguration.class)
@SuppressWarnings("exports") // Only Spring reads the annotations above.
public @interface WithInMemoryBroker {}
