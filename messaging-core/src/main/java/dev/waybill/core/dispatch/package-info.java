/** Runs held messages: one of a key at a time, in order, and other keys in parallel. */
@NullMarked
package dev.waybill.core.dispatch;

import org.jspecify.annotations.NullMarked;
