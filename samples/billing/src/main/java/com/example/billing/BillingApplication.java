package com.example.billing;

import dev.waybill.events.EventType;
import dev.waybill.spring.Bridged;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** The contracts that billing reads and writes. It has no web server; its subscription keeps it running. */
@SpringBootApplication
public class BillingApplication {
    record OrderPlaced(String id, int quantity) {}

    record InvoiceIssued(String order, long number) {}

    public static void main(String[] args) {
        SpringApplication.run(BillingApplication.class, args);
    }

    @Bean
    EventType<OrderPlaced> orderPlaced() {
        return EventType.of("order.placed", 1, OrderPlaced.class).on("orders").keyed();
    }

    @Bean
    Bridged<?, ?> invoiceIssued() {
        return Bridged.of(EventType.of("invoice.issued", 1, InvoiceIssued.class).on("invoices"));
    }
}
