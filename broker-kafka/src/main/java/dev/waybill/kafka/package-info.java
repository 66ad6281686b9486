/** Waybill on Apache Kafka, for {@code kafka://} and {@code kafka+ssl://} URLs. */
@NullMarked
package dev.waybill.kafka;

import org.jspecify.annotations.NullMarked;
