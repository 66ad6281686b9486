package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.MessageProperties;
import dev.waybill.spi.Strikes;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;

/**
 * Keeps each counter as the length of a queue. Nothing is counted during an alarm, which only running handlers can
 * clear, or for a user without the rights: either would otherwise hold a suspect back for ever. Thread-safe.
 */
final class RabbitStrikes implements Strikes {
    private static final Duration LIFE = Duration.ofDays(1);

    private final ScratchQueues scratch;
    private final Link sending;
    private final Link receiving;

    RabbitStrikes(ScratchQueues scratch, Link sending, Link receiving) {
        this.scratch = scratch;
        this.sending = sending;
        this.receiving = receiving;
    }

    @Override
    public int strikes(String name) {
        return Faults.unless(Fault.DENIED, () -> counter(name).getMessageCount())
                .orElse(0);
    }

    @Override
    public void addStrike(String name) {
        if (!sending.isBlocked()) {
            var unused = Faults.unless(Fault.DENIED, () -> add(name));
        }
    }

    private String add(String name) {
        String queue = counter(name).getQueue();
        return sending.call("add to the queue " + quote(queue), sending.deadline(), channel -> {
            channel.confirmSelect();
            channel.basicPublish("", queue, MessageProperties.MINIMAL_PERSISTENT_BASIC, new byte[0]);
            channel.waitForConfirmsOrDie();
            return queue;
        });
    }

    @Override
    public void clearStrikes(String name) {
        var unused = Faults.unless(Fault.DENIED, () -> {
            String queue = counter(name).getQueue();
            return receiving.call("delete the queue " + quote(queue), channel -> channel.queueDelete(queue));
        });
    }

    private AMQP.Queue.DeclareOk counter(String name) {
        return scratch.declare(Names.strikes(name), LIFE);
    }
}
