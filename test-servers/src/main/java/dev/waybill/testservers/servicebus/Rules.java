package dev.waybill.testservers.servicebus;

import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;

/** The rules of one subscription, which gets one copy of a message that any of them matches. */
final class Rules {
    private final Map<String, Rule> byName = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    Collection<Rule> all() {
        return byName.values();
    }

    Rule get(String name) {
        Rule rule = byName.get(name);
        if (rule == null) {
            throw Refusal.notFound(name);
        }
        return rule;
    }

    void add(Rule rule) {
        if (byName.putIfAbsent(rule.name(), rule) != null) {
            throw Refusal.Reason.EXISTS.because("The rule '" + rule.name() + "' already exists.");
        }
    }

    void remove(String name) {
        byName.remove(get(name).name());
    }

    boolean match(Content message) {
        for (Rule rule : byName.values()) {
            if (rule.matches(message)) {
                return true;
            }
        }
        return false;
    }
}
