package dev.waybill.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A default method that is not passed on would silently hide an adapter's own from the engine. */
class ForwardingTest {
    @Test
    void transportPassesOnEveryMethodOfThePort() {
        assertThat(inherited(ForwardingTransport.class)).isEmpty();
    }

    @Test
    void receiverPassesOnEveryMethodOfThePort() {
        assertThat(inherited(ForwardingReceiver.class)).isEmpty();
    }

    private static Stream<Method> inherited(Class<?> type) {
        return Stream.of(type.getMethods())
                .filter(method -> method.getDeclaringClass().isInterface());
    }
}
