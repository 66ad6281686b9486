package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;

import com.rabbitmq.client.AMQP;
import com.rabbitmq.client.MessageProperties;
import dev.waybill.spi.Strikes;
import java.time.Duration;

/** Keeps each counter as the length of a queue. Thread-safe. */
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
        return counter(name).getMessageCount();
    }

    @Override
    public void addStrike(String name) {
        String queue = counter(name).getQueue();
        sending.call("add to the queue " + quote(queue), sending.deadline(), channel -> {
            channel.confirmSelect();
            channel.basicPublish("", queue, MessageProperties.MINIMAL_PERSISTENT_BASIC, new byte[0]);
            channel.waitForConfirmsOrDie();
            return queue;
        });
    }

    @Override
    public void clearStrikes(String name) {
        String queue = counter(name).getQueue();
        receiving.call("delete the queue " + quote(queue), channel -> channel.queueDelete(queue));
    }

    private AMQP.Queue.DeclareOk counter(String name) {
        return scratch.declare(Names.strikes(name), LIFE);
    }
}
