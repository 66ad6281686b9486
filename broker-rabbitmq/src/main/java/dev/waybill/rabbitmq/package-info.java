/** Waybill on RabbitMQ, for {@code amqp://} and {@code amqps://} URLs. */
@NullMarked
package dev.waybill.rabbitmq;

import org.jspecify.annotations.NullMarked;
