package dev.waybill.rabbitmq;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.rabbitmq.client.AMQP.BasicProperties;
import com.rabbitmq.client.Envelope;
import dev.waybill.Header;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BufferTest {

    /** Large enough to go through several files, with messages in memory between those on disk. */
    @Test
    void messagesComeOutAsTheyWentInWhileMemoryStaysWithinItsBound() {
        int bound = 1 << 20;
        Intake intake = new Intake(bound);
        Buffer buffer = new Buffer(0, intake);
        Random random = new Random(7);
        Queue<byte[]> expected = new ArrayDeque<>();
        long added = 0;
        long taken = 0;

        while (added < 1_500 || !expected.isEmpty()) {
            if (added < 1_500 && (expected.isEmpty() || random.nextInt(100) < 55)) {
                byte[] body = new byte[random.nextInt(5) == 0 ? 0 : random.nextInt(300_000)];
                random.nextBytes(body);
                added++;
                BasicProperties properties = new BasicProperties.Builder()
                        .headers(Map.of("ce-partitionkey", "k&" + added, "n", added))
                        .build();
                buffer.add(new Envelope(added, false, "", ""), properties, body);
                expected.add(body);
            } else {
                RabbitDelivery next = buffer.take();
                assertThat(next.tag()).isEqualTo(++taken);
                assertThat(Arrays.equals(next.body(), expected.remove())).isTrue();
                assertThat(next.key()).asString(UTF_8).isEqualTo("k&" + taken);
                assertThat(next.headers()).containsExactly(Header.of("n", Long.toString(taken)));
            }
        }

        assertThat(buffer.take()).isNull();
        assertThat(intake.reserve(bound)).as("all memory is free again").isTrue();
        buffer.close();
    }

    @Test
    void closingGivesItsMemoryBack() {
        Intake intake = new Intake(300);
        Buffer buffer = new Buffer(0, intake);
        Runnable add = () -> buffer.add(new Envelope(1, false, "", ""), new BasicProperties(), new byte[100]);
        add.run();
        buffer.close();
        add.run();

        assertThat(intake.reserve(300)).isTrue();
        assertThat(intake.reserve(1)).isFalse();
    }

    @Test
    void bodyBeyondTheBoundIsNotKeptInMemory() {
        Buffer buffer = new Buffer(0, new Intake(150));
        List<byte[]> bodies = List.of(new byte[100], new byte[100]);
        bodies.forEach(body -> buffer.add(new Envelope(1, false, "", ""), new BasicProperties(), body));

        assertThat(buffer.take().body()).isSameAs(bodies.get(0));
        assertThat(buffer.take().body()).isEqualTo(bodies.get(1)).isNotSameAs(bodies.get(1));
        buffer.close();
    }
}
