/** Waybill on NATS JetStream, for {@code nats://} and {@code nats+tls://} URLs. */
@NullMarked
package dev.waybill.nats;

import org.jspecify.annotations.NullMarked;
