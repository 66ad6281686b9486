/** Versioned event contracts, with upcasting. */
module dev.waybill.events {
    requires transitive dev.waybill;

    exports dev.waybill.events;
}
