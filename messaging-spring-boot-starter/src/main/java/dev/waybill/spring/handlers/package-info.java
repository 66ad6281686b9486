/** Finds annotated methods, and runs them with the context. Not API. */
@NullMarked
package dev.waybill.spring.handlers;

import org.jspecify.annotations.NullMarked;
