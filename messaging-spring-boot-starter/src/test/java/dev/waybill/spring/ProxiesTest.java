package dev.waybill.spring;

import static dev.waybill.spring.Contexts.SALE;
import static dev.waybill.spring.Contexts.broker;
import static dev.waybill.spring.Contexts.eventually;
import static dev.waybill.spring.Contexts.refusal;
import static dev.waybill.spring.Contexts.shop;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.Message;
import dev.waybill.Subscription;
import dev.waybill.Topic;
import dev.waybill.spring.Contexts.Sale;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.aop.framework.ProxyFactory;
import org.springframework.context.annotation.ScopedProxyMode;

class ProxiesTest {
    private final List<Object> calls = new CopyOnWriteArrayList<>();

    public interface Listener<T> {
        void on(T payload);
    }

    public interface Annotated {
        @SubscribeTo("sales")
        void on(Sale sale);
    }

    class Generic implements Listener<Sale> {
        @Override
        @SubscribeTo("sales")
        public void on(Sale sale) {
            calls.add(sale);
        }
    }

    class Inheriting implements Annotated {
        @Override
        public void on(Sale sale) {
            calls.add(sale);
        }
    }

    abstract class Base<T> {
        @SubscribeTo("sales")
        void on(Message<T> message) {
            calls.add(message.payload());
        }
    }

    class Derived extends Base<Sale> {}

    @ParameterizedTest
    @CsvSource({"generic, false", "generic, true", "inheriting, false", "inheriting, true", "derived, true"})
    void theCallGoesThroughTheProxyOnce(String kind, boolean subclass) {
        Object target = Map.of("generic", new Generic(), "inheriting", new Inheriting(), "derived", new Derived())
                .get(kind);
        shop().withBean(Object.class, () -> proxy(target, subclass)).run(context -> {
            assertThat(broker(context).subscriptions()).hasSize(1);
            broker(context).publish(Topic.of("sales", Sale.class), SALE);
            eventually(() -> assertThat(calls).containsExactly("advice", SALE));
        });
    }

    static class Final {
        @SubscribeTo("sales")
        final void on(Sale sale) {}
    }

    static class Private {
        @SubscribeTo("sales")
        @SuppressWarnings("unused")
        private void on(Sale sale) {}
    }

    static class OutsideTheInterface implements Runnable {
        @Override
        public void run() {}

        @SubscribeTo("sales")
        public void on(Sale sale) {}
    }

    @Test
    void aMethodThatItsProxyCannotReachIsRefused() {
        shop().withBean(Object.class, () -> proxy(new Final(), true))
                .run(context -> assertThat(refusal(context)).contains("Final.on(Sale)", "Remove final"));
        shop().withBean(Object.class, () -> proxy(new Private(), true))
                .run(context -> assertThat(refusal(context)).contains("Private.on(Sale)", "visibility"));
        shop().withBean(Object.class, () -> proxy(new OutsideTheInterface(), false))
                .run(context -> assertThat(refusal(context)).contains("OutsideTheInterface.on(Sale)", "interface"));
    }

    @Test
    void lazyAndScopedBeansAreSubscribedOnce() {
        shop().withBean(SubscribeToTest.ByName.class, SubscribeToTest.ByName::new, bean -> bean.setLazyInit(true))
                .withUserConfiguration(Scoped.class)
                .run(context -> assertThat(broker(context).subscriptions())
                        .extracting(Subscription::topic)
                        .containsExactlyInAnyOrder("sales", "scoped"));
    }

    @org.springframework.context.annotation.Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
    static class Scoped {
        @SubscribeTo("scoped")
        void on(Sale sale) {}
    }

    private Object proxy(Object target, boolean subclass) {
        ProxyFactory factory = new ProxyFactory(target);
        factory.setProxyTargetClass(subclass);
        factory.addAdvice((MethodInterceptor) call -> {
            if (call.getMethod().getName().equals("on")) {
                calls.add("advice");
            }
            return call.proceed();
        });
        return factory.getProxy();
    }
}
