/** Threads, time and bounds: the parts of the engine that know nothing of messages. */
@NullMarked
package dev.waybill.core.runtime;

import org.jspecify.annotations.NullMarked;
