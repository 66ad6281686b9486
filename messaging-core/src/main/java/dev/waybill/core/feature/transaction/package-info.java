/** Atomic sends, and handlers whose output is stored exactly once. */
@NullMarked
package dev.waybill.core.feature.transaction;

import org.jspecify.annotations.NullMarked;
