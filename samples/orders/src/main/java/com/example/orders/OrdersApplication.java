package com.example.orders;

import dev.waybill.events.EventType;
import dev.waybill.spring.Bridged;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** The contracts that the order service writes and reads. */
@SpringBootApplication
public class OrdersApplication {
    record OrderPlaced(String id, String sku, int quantity) {}

    record InvoiceIssued(String order, long number) {}

    public static void main(String[] args) {
        SpringApplication.run(OrdersApplication.class, args);
    }

    @Bean
    Bridged<?, ?> orderPlaced() {
        return Bridged.of(
                EventType.of("order.placed", 1, OrderPlaced.class).on("orders").keyedBy(OrderPlaced::sku));
    }

    @Bean
    EventType<InvoiceIssued> invoiceIssued() {
        return EventType.of("invoice.issued", 1, InvoiceIssued.class).on("invoices");
    }
}
