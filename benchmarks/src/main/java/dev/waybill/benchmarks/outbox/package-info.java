/** The outbox beside what an application would do without it. */
@NullMarked
package dev.waybill.benchmarks.outbox;

import org.jspecify.annotations.NullMarked;
