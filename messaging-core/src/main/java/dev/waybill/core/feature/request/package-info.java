/** Request-reply, over a topic for each endpoint and an inbox for each calling service. */
@NullMarked
package dev.waybill.core.feature.request;

import org.jspecify.annotations.NullMarked;
