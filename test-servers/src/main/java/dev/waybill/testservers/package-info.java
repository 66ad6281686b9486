/** Real brokers as child processes on loopback ports. Start at {@link dev.waybill.testservers.TestServer}. */
@NullMarked
package dev.waybill.testservers;

import org.jspecify.annotations.NullMarked;
