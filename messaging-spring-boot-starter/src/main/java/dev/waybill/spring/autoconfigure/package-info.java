/** The auto-configuration. Only the names of its auto-configuration classes, for excluding them, are API. */
@NullMarked
package dev.waybill.spring.autoconfigure;

import org.jspecify.annotations.NullMarked;
