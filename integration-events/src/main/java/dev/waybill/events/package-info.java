/**
 * Typed, versioned events between services. Describe each with an {@link dev.waybill.events.EventType}, then publish
 * and subscribe through {@link dev.waybill.events.IntegrationEvents}.
 */
@NullMarked
package dev.waybill.events;

import org.jspecify.annotations.NullMarked;
