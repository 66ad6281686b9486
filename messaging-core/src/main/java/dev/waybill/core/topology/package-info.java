/** Names and declares what Waybill keeps on the broker. */
@NullMarked
package dev.waybill.core.topology;

import org.jspecify.annotations.NullMarked;
