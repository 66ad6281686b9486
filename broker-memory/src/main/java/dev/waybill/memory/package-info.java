/** {@link dev.waybill.memory.InMemoryBroker}, for unit tests that need no sleeps. */
@NullMarked
package dev.waybill.memory;

import org.jspecify.annotations.NullMarked;
