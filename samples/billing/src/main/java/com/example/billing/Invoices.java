package com.example.billing;

import com.example.billing.BillingApplication.InvoiceIssued;
import com.example.billing.BillingApplication.OrderPlaced;
import dev.waybill.spring.SubscribeTo;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

@Service
class Invoices {
    private static final long CENTS_EACH = 1250;

    private final JdbcClient jdbc;
    private final ApplicationEventPublisher events;

    Invoices(JdbcClient jdbc, ApplicationEventPublisher events) {
        this.jdbc = jdbc;
        this.events = events;
    }

    /** The inbox's record, the invoice and the outbox's row commit together, so a redelivery makes no second invoice. */
    @SubscribeTo(concurrency = "8")
    @Transactional
    void issue(OrderPlaced order) {
        long number = jdbc.sql("INSERT INTO invoices (order_id, cents) VALUES (?, ?) RETURNING number")
                .params(order.id(), order.quantity() * CENTS_EACH)
                .query(Long.class)
                .single();
        events.publishEvent(new InvoiceIssued(order.id(), number));
    }
}
