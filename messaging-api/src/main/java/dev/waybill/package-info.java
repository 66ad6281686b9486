/**
 * One messaging API over every broker. Start at {@link dev.waybill.MessageBroker}.
 *
 * <p>Descriptors and options are immutable: each method that sets something returns a new value. They are interfaces so
 * that a static factory cannot be chained onto a value by mistake.
 */
@NullMarked
package dev.waybill;

import org.jspecify.annotations.NullMarked;
