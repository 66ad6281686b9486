/** A transactional outbox and inbox over plain JDBC. */
module dev.waybill.jdbc {
    requires transitive dev.waybill;
    requires transitive java.sql;
    requires org.slf4j;

    exports dev.waybill.jdbc;
}
