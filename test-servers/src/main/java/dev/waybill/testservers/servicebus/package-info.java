/**
 * A stand-in for an Azure Service Bus namespace of the Standard tier, which the unmodified SDK talks to over loopback.
 * Start at {@link dev.waybill.testservers.servicebus.ServiceBusServer}.
 *
 * <p><b>Its behaviour is our reading of Azure's documents and of the SDK's source.</b> It has not been compared with
 * the live service. Where the documents name a limit but no error condition, the condition is our choice, and so is the
 * wording of every error. Where they leave room, it takes the reading that is harder on a client: messages stay locked
 * after their receiver closes (until their connection does), and expire only when someone tries to receive them.
 *
 * <p>Not modelled, and refused with an error that says so:
 *
 * <ul>
 *   <li>transactions, deferral, forwarding and partitioned entities;
 *   <li>SQL filters other than {@code 1=1} and {@code 1=0}, rule actions, and managing rules over AMQP;
 *   <li>keys that belong to one entity, and listing sessions.
 * </ul>
 *
 * <p>Not modelled, and simply absent:
 *
 * <ul>
 *   <li>TLS, WebSockets, Microsoft Entra ID (a bearer token is an opaque string), and sending or receiving over HTTP;
 *   <li>the other tiers, the limit on operations per second (inject throttling instead), and the limits on connections,
 *       waiting receivers and rules;
 *   <li>latency, counters that lag, and conflicts between management calls that overlap;
 *   <li>closing links and connections that are idle, or whose token has run out since they were opened;
 *   <li>scheduled messages in a peek, and the overhead that Azure adds to a message's size.
 * </ul>
 *
 * <p>One thread, the {@code EventLoop}, owns all state, so nothing here is synchronized.
 */
@NullMarked
package dev.waybill.testservers.servicebus;

import org.jspecify.annotations.NullMarked;
