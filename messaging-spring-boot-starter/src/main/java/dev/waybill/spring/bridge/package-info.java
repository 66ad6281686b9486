/** Publishes chosen application events to a broker. Not API. */
@NullMarked
package dev.waybill.spring.bridge;

import org.jspecify.annotations.NullMarked;
