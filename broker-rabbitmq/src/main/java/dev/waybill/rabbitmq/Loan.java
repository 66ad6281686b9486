package dev.waybill.rabbitmq;

import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The oldest messages of an ordered queue, until closing hands them back. AMQP has no other way to browse. */
final class Loan implements AutoCloseable {
    /** The most that one loan has. */
    static final int LARGEST = LetterReceiver.PREFETCH;

    private static final long BUFFER_BYTES = 8 << 20;

    private final Link link;
    private final Intake intake = new Intake(BUFFER_BYTES);
    private final QueueReader reader;

    Loan(Link link, String queue) {
        this.link = link;
        this.reader = new QueueReader(link.open(), queue, 0, intake);
    }

    /** Takes them, once. There are none if another reader has the queue. */
    List<RabbitDelivery> take(int wanted) {
        reader.consume(LARGEST);
        reader.catchUp();
        intake.throwIfFailed();
        return Stream.<@Nullable RabbitDelivery>generate(reader::take)
                .limit(wanted)
                .takeWhile(Objects::nonNull)
                .toList();
    }

    /** Removes messages from the queue for good. */
    void keep(List<RabbitDelivery> taken) {
        taken.forEach(message -> reader.finish(message, System.nanoTime()));
        reader.flush();
    }

    @Override
    public void close() {
        link.close(List.of(reader.release()));
    }
}
