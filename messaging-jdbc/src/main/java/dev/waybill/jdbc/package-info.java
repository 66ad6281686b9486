/**
 * Makes a change in one service's database and its effect in another's happen exactly once, over any broker. The
 * {@link dev.waybill.jdbc.Outbox} publishes inside the sender's transaction, and the {@link dev.waybill.jdbc.Inbox}
 * records each message inside the receiver's. Both work on PostgreSQL and MariaDB.
 */
@NullMarked
package dev.waybill.jdbc;

import org.jspecify.annotations.NullMarked;
