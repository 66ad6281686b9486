/** Waybill in Spring Boot: annotated handlers, and the beans that an application can add. */
@NullMarked
package dev.waybill.spring;

import org.jspecify.annotations.NullMarked;
