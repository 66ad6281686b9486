package dev.waybill.spi;

import java.util.List;

/**
 * A transport's ability to look at what a group has not acknowledged, without taking it. The engine uses it on dead
 * letters. Both calls block, and throw {@code MISSING} for a topic that is absent.
 */
public interface Backlog {

    /** How many messages wait. It is exact for dead letters. */
    long count(Destination topic, String group);

    /** The oldest that wait. */
    List<Delivery> peek(Destination topic, String group, int max);
}
