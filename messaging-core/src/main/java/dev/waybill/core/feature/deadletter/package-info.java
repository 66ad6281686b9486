/** Counts, shows, replays and discards a group's dead letters. */
@NullMarked
package dev.waybill.core.feature.deadletter;

import org.jspecify.annotations.NullMarked;
