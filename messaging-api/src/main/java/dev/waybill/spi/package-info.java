/**
 * The port that a broker adapter implements. A transport moves bytes and nothing else: codecs, retries, dead letters,
 * behaviours and correlation belong to the engine. Start at {@link dev.waybill.spi.Transport}.
 */
@NullMarked
package dev.waybill.spi;

import org.jspecify.annotations.NullMarked;
