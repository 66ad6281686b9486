package com.example.orders;

import com.example.orders.OrdersApplication.InvoiceIssued;
import com.example.orders.OrdersApplication.OrderPlaced;
import dev.waybill.spring.SubscribeTo;
import java.util.List;
import java.util.UUID;
import org.springframework.context.ApplicationEventPublisher;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class Orders {
    record NewOrder(String sku, int quantity) {}

    /** The invoice is null until billing has issued it. */
    record Order(String id, String sku, int quantity, Long invoice) {}

    private final JdbcClient jdbc;
    private final ApplicationEventPublisher events;

    Orders(JdbcClient jdbc, ApplicationEventPublisher events) {
        this.jdbc = jdbc;
        this.events = events;
    }

    /** The order and its event commit together, and no broker is contacted, so this works while the broker is down. */
    @PostMapping("/orders")
    @Transactional
    Order place(@RequestBody NewOrder order) {
        if (order.sku() == null || !order.sku().matches("[\\w-]{1,40}") || order.quantity() < 1) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "An order needs a sku and a positive quantity.");
        }
        String id = UUID.randomUUID().toString();
        jdbc.sql("INSERT INTO orders (id, sku, quantity) VALUES (?, ?, ?)")
                .params(id, order.sku(), order.quantity())
                .update();
        events.publishEvent(new OrderPlaced(id, order.sku(), order.quantity()));
        return new Order(id, order.sku(), order.quantity(), null);
    }

    @GetMapping("/orders")
    List<Order> list() {
        return jdbc.sql("SELECT * FROM orders ORDER BY invoice").query(Order.class).list();
    }

    /** Doing this twice changes nothing, so it needs no inbox. */
    @SubscribeTo(concurrency = "4")
    void invoiced(InvoiceIssued invoice) {
        jdbc.sql("UPDATE orders SET invoice = ? WHERE id = ?")
                .params(invoice.number(), invoice.order())
                .update();
    }
}
