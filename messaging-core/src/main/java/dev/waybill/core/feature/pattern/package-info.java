/** Subscriptions to the topics whose names match. */
@NullMarked
package dev.waybill.core.feature.pattern;

import org.jspecify.annotations.NullMarked;
