package dev.waybill.spring.handlers;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.spring.BrokerCustomizer;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.beans.factory.BeanFactoryUtils;
import org.springframework.beans.factory.ListableBeanFactory;

/** The context's brokers by name. Asking for one creates it, if need be. */
public final class Brokers {
    private static final String SUFFIX = "MessageBroker";
    private static final String DEFAULT_BEAN = "messageBroker";

    private final ListableBeanFactory beans;

    /** The brokers among those beans, whether the starter or the application declares them. */
    public Brokers(ListableBeanFactory beans) {
        this.beans = beans;
    }

    /** The name of a configured broker's bean. */
    public static String beanName(String broker) {
        return broker.equals(BrokerCustomizer.DEFAULT_BROKER) ? DEFAULT_BEAN : broker + SUFFIX;
    }

    /** The name that a broker's bean goes by. */
    public static String nameOf(String beanName) {
        return beanName.equals(DEFAULT_BEAN)
                ? BrokerCustomizer.DEFAULT_BROKER
                : beanName.replaceFirst(SUFFIX + "$", "");
    }

    /** Every broker. */
    public Map<String, MessageBroker> all() {
        Map<String, MessageBroker> all = new TreeMap<>();
        beanNames().forEach((name, bean) -> all.put(name, beans.getBean(bean, MessageBroker.class)));
        return all;
    }

    /** The broker of that name, or with an empty name the primary one. */
    public MessageBroker get(String name) {
        String bean = beanNames().get(name);
        MessageBroker broker = name.isEmpty()
                ? beans.getBeanProvider(MessageBroker.class).getIfUnique()
                : bean == null ? null : beans.getBean(bean, MessageBroker.class);
        if (broker == null) {
            String problem = name.isEmpty() ? "There is no primary broker." : "There is no broker " + quote(name) + ".";
            throw new ConfigurationException(
                    problem + " Name one of " + beanNames().keySet() + ".");
        }
        return broker;
    }

    private Map<String, String> beanNames() {
        Map<String, String> names = new TreeMap<>();
        for (String bean : BeanFactoryUtils.beanNamesForTypeIncludingAncestors(beans, MessageBroker.class)) {
            names.put(nameOf(bean), bean);
        }
        return names;
    }
}
