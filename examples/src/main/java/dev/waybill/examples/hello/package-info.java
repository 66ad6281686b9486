/** The smallest whole program. */
@NullMarked
package dev.waybill.examples.hello;

import org.jspecify.annotations.NullMarked;
