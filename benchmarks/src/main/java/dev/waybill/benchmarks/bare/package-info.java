/** Each vendor's client, tuned by hand, doing the least that gives the same bytes and durability. */
@NullMarked
package dev.waybill.benchmarks.bare;

import org.jspecify.annotations.NullMarked;
