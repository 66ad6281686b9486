package dev.waybill.spring.handlers;

import dev.waybill.Subscription;
import java.util.List;

/** Opens one subscription or several, each time the context starts. */
@FunctionalInterface
interface Starter {
    List<Subscription> start();
}
