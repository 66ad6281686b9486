/** The stored format: ids, headers, envelopes and partitions. What is here outlives deployments. */
@NullMarked
package dev.waybill.core.wire;

import org.jspecify.annotations.NullMarked;
