/** Waybill in Spring Boot. */
module dev.waybill.spring {
    requires transitive dev.waybill;
    requires transitive dev.waybill.events;
    requires dev.waybill.core;
    requires org.slf4j;
    requires spring.aop;
    requires spring.beans;
    requires spring.boot;
    requires spring.boot.autoconfigure;
    requires spring.context;
    requires spring.core;
    requires spring.tx;
    requires static dev.waybill.jdbc;
    requires static dev.waybill.memory;
    requires static dev.waybill.opentelemetry;
    requires static jakarta.validation;
    requires static micrometer.core;
    requires static spring.boot.actuator;
    requires static spring.boot.health;
    requires static spring.boot.sql;
    requires static spring.jdbc;
    requires static spring.test;

    exports dev.waybill.spring;
    exports dev.waybill.spring.test;

    // Spring creates and calls the beans by reflection.
    opens dev.waybill.spring.autoconfigure;
    opens dev.waybill.spring.handlers;
    opens dev.waybill.spring.test;
}
