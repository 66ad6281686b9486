/** Waybill on Azure Service Bus. Applications need only {@link dev.waybill.servicebus.ServiceBusCustomizer}. */
@NullMarked
package dev.waybill.servicebus;

import org.jspecify.annotations.NullMarked;
