/** Joins receiving, dispatch and sending into subscriptions: handle, then settle, retry or dead-letter. */
@NullMarked
package dev.waybill.core.handle;

import org.jspecify.annotations.NullMarked;
