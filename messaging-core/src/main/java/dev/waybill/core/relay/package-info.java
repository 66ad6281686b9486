/** Moves delayed and retried messages down their ladders. */
@NullMarked
package dev.waybill.core.relay;

import org.jspecify.annotations.NullMarked;
