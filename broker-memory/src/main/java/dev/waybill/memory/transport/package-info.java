/** The {@code memory://} broker: partitioned logs and consumer groups on the heap. */
@NullMarked
package dev.waybill.memory.transport;

import org.jspecify.annotations.NullMarked;
