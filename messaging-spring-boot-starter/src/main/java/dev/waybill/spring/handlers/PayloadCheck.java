package dev.waybill.spring.handlers;

/** Checks the payloads that annotated methods are about to get. */
@FunctionalInterface
public interface PayloadCheck {
    /** Returns if it is valid, and otherwise throws {@link dev.waybill.InvalidMessageException}. */
    void check(Object payload);
}
