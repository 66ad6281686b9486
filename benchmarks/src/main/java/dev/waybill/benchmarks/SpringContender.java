package dev.waybill.benchmarks;

import dev.waybill.MessageBroker;
import dev.waybill.spring.SubscribeTo;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.support.GenericApplicationContext;

/** The starter's broker, and a {@code @SubscribeTo} method in a child context for each round. */
final class SpringContender extends ApiContender {
    private final ConfigurableApplicationContext application;

    SpringContender(String url) {
        this(context("waybill.url=" + url).run());
    }

    private SpringContender(ConfigurableApplicationContext application) {
        super(application.getBean(MessageBroker.class));
        this.application = application;
    }

    @EnableAutoConfiguration
    static class Application {}

    record Listener(Tally tally) {
        @SubscribeTo(value = "${topic}", group = Load.GROUP)
        void on(Order order) {
            tally.accept(order);
        }
    }

    private static SpringApplicationBuilder context(String property) {
        return new SpringApplicationBuilder(Application.class)
                .bannerMode(Banner.Mode.OFF)
                .logStartupInfo(false)
                .properties(property);
    }

    @Override
    public void consume(Load load, Tally tally) throws Exception {
        ApplicationContextInitializer<GenericApplicationContext> listener =
                context -> context.registerBean(Listener.class, () -> new Listener(tally));
        try (var round = context("topic=" + load.topic())
                .parent(application)
                .initializers(listener)
                .run()) {
            tally.await();
        }
    }

    @Override
    public void close() {
        application.close();
    }
}
