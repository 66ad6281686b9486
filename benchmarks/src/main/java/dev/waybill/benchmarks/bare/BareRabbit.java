package dev.waybill.benchmarks.bare;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.BuiltinExchangeType;
import com.rabbitmq.client.Channel;
import com.rabbitmq.client.Connection;
import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.DefaultConsumer;
import com.rabbitmq.client.Envelope;
import dev.waybill.benchmarks.Contender;
import dev.waybill.benchmarks.Load;
import dev.waybill.benchmarks.Order;
import dev.waybill.benchmarks.Tally;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * amqp-client with a topic exchange, quorum queues, mandatory persistent messages and pipelined confirms. A keyed topic
 * has a queue for each partition. It decodes on the consumer's thread, and acknowledges many at a time.
 */
final class BareRabbit implements Contender {
    private static final int PREFETCH_IN_ALL = 4_000;
    private static final int ACKS_PER_PREFETCH = 4;
    private static final long PATIENCE_MILLIS = 120_000;

    private final Connection sending;
    private final Connection receiving;
    private final Channel publisher;

    BareRabbit(String url) throws Exception {
        ConnectionFactory factory = new ConnectionFactory();
        factory.setUri(url.replaceAll("\\?.*", ""));
        factory.setAutomaticRecoveryEnabled(false);
        sending = factory.newConnection();
        receiving = factory.newConnection();
        publisher = sending.createChannel();
        publisher.confirmSelect();
    }

    private static int queues(Load load) {
        return load.keyed() ? Load.PARTITIONS : 1;
    }

    private static String queue(Load load, int partition) {
        return load.topic() + "." + Load.GROUP + "." + partition;
    }

    @Override
    public void prepare(Load load) throws IOException {
        Map<String, Object> arguments = Map.of(
                "x-queue-type",
                "quorum",
                "x-delivery-limit",
                Integer.MAX_VALUE,
                "x-single-active-consumer",
                load.keyed());
        publisher.exchangeDeclare(load.topic(), BuiltinExchangeType.TOPIC, true);
        for (int partition = 0; partition < queues(load); partition++) {
            publisher.queueDeclare(queue(load, partition), true, false, false, arguments);
            publisher.queueBind(queue(load, partition), load.topic(), load.keyed() ? Integer.toString(partition) : "#");
        }
    }

    @Override
    public void publish(Load load) throws Exception {
        for (Order order : load.orders()) {
            send(load, order);
        }
        publisher.waitForConfirmsOrDie(PATIENCE_MILLIS);
    }

    @Override
    public void publishOne(Load load, Order order) throws Exception {
        send(load, order);
        publisher.waitForConfirmsOrDie(PATIENCE_MILLIS);
    }

    private void send(Load load, Order order) throws IOException {
        Map<String, Object> headers = new HashMap<>();
        headers.put("ce-specversion", Wire.SPEC_VERSION);
        headers.put("ce-id", Wire.id());
        headers.put("ce-source", Wire.SOURCE);
        headers.put("ce-type", load.topic());
        String routingKey = "";
        if (load.keyed()) {
            headers.put("ce-partitionkey", order.customer());
            routingKey = Integer.toString(Math.floorMod(order.customer().hashCode(), Load.PARTITIONS));
        }
        BasicProperties properties = new BasicProperties.Builder()
                .deliveryMode(2)
                .contentType(Wire.CONTENT_TYPE)
                .headers(headers)
                .build();
        publisher.basicPublish(load.topic(), routingKey, true, properties, Wire.encode(order));
    }

    @Override
    public void consume(Load load, Tally tally) throws Exception {
        int prefetch = PREFETCH_IN_ALL / queues(load);
        List<Channel> channels = new ArrayList<>();
        for (int partition = 0; partition < queues(load); partition++) {
            Channel channel = receiving.createChannel();
            channels.add(channel);
            channel.basicQos(prefetch);
            channel.basicConsume(queue(load, partition), new DefaultConsumer(channel) {
                @Override
                public void handleDelivery(String tag, Envelope envelope, BasicProperties properties, byte[] body)
                        throws IOException {
                    if (envelope.getDeliveryTag() % (prefetch / ACKS_PER_PREFETCH) == 1
                            && envelope.getDeliveryTag() > 1) {
                        channel.basicAck(envelope.getDeliveryTag() - 1, true);
                    }
                    tally.accept(Wire.decode(body));
                }
            });
        }
        tally.await();
        for (Channel channel : channels) {
            channel.basicAck(0, true); // All that are left.
            channel.close();
        }
    }

    @Override
    public void close() {
        sending.abort();
        receiving.abort();
    }
}
