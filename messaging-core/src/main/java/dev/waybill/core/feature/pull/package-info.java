/** Subscriptions that their callers read. */
@NullMarked
package dev.waybill.core.feature.pull;

import org.jspecify.annotations.NullMarked;
