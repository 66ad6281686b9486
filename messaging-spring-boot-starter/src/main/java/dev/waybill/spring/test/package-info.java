/** Spring tests over {@code InMemoryBroker}. They need {@code broker-memory} in test scope. */
@NullMarked
package dev.waybill.spring.test;

import org.jspecify.annotations.NullMarked;
