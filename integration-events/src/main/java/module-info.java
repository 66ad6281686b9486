/** Versioned event contracts, with upcasting. */
module dev.waybill.events {
    requires transitive dev.waybill;
    requires org.slf4j;

    exports dev.waybill.events;
}
