// Open, since JUnit and the default codec reach the kit by reflection.
open module dev.waybill.conformance {
    requires transitive dev.waybill;
    requires transitive org.junit.jupiter.api;
    requires org.assertj.core;
    requires org.awaitility;

    exports dev.waybill.conformance;
}
