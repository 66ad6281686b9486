/** Waybill on Redis Streams, for {@code redis://} and {@code rediss://} URLs and their Sentinel and Cluster forms. */
@NullMarked
package dev.waybill.redis;

import org.jspecify.annotations.NullMarked;
