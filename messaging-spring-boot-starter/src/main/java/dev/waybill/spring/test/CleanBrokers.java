package dev.waybill.spring.test;

import dev.waybill.spring.handlers.Handlers;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.test.context.support.AbstractTestExecutionListener;
import org.springframework.test.context.support.DependencyInjectionTestExecutionListener;

/** Gives each test under {@link WithInMemoryBroker} brokers that no other has used. Spring calls it for every test. */
final class CleanBrokers extends AbstractTestExecutionListener {
    private static final String SUBSCRIBES_ITSELF = CleanBrokers.class.getName() + ".subscribesItself";

    /** Leaves out what was published during start-up, which only the first test would see. */
    @Override
    public void beforeTestClass(TestContext test) {
        if (applies(test) && !brokers(test).isFresh() && !handlers(test).hasOtherSubscriptions()) {
            renew(test);
        }
    }

    @Override
    public void beforeTestMethod(TestContext test) {
        if (applies(test)) {
            test.setAttribute(
                    SUBSCRIBES_ITSELF,
                    !brokers(test).isFresh() && handlers(test).hasOtherSubscriptions());
        }
    }

    /** Renewing now, and not before the next test, serves tests that take the broker in their constructor. */
    @Override
    public void afterTestMethod(TestContext test) {
        if (applies(test) && test.hasApplicationContext()) {
            try {
                brokers(test).drain();
            } finally {
                if (Boolean.TRUE.equals(test.getAttribute(SUBSCRIBES_ITSELF))) {
                    test.markApplicationContextDirty(null);
                    injectAgain(test);
                } else {
                    renew(test);
                }
            }
        }
    }

    private static void renew(TestContext test) {
        injectAgain(test);
        brokers(test).renew(handlers(test));
    }

    /** One instance may serve all of a class's tests. */
    private static void injectAgain(TestContext test) {
        test.setAttribute(DependencyInjectionTestExecutionListener.REINJECT_DEPENDENCIES_ATTRIBUTE, true);
    }

    private static boolean applies(TestContext test) {
        return TestContextAnnotationUtils.hasAnnotation(test.getTestClass(), WithInMemoryBroker.class);
    }

    private static InMemoryBrokers brokers(TestContext test) {
        return test.getApplicationContext().getBean(InMemoryBrokers.class);
    }

    private static Handlers handlers(TestContext test) {
        return test.getApplicationContext().getBean(Handlers.class);
    }
}
