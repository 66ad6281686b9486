/** The sockets under the NATS client, which creates them by class name. Applications do not use this package. */
@NullMarked
package dev.waybill.nats.socket;

import org.jspecify.annotations.NullMarked;
