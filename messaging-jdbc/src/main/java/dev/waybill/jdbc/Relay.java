package dev.waybill.jdbc;

import static dev.waybill.spi.Text.quote;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.waybill.BrokerClosedException;
import dev.waybill.MessageBroker;
import dev.waybill.jdbc.RowFormat.Row;
import dev.waybill.jdbc.Shipment.Refusal;
import dev.waybill.spi.Deadline;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves an outbox's committed rows to the broker, a batch in each {@link Turn}.
 *
 * <p>Turns only spare the broker repeats. Order needs no lock: every relay sends a key's rows from its oldest on, and
 * deletes a row only once the broker holds it. So whatever a relay that has lost its turn still sends is either a
 * repeat or next in line.
 */
final class Relay {
    private static final Logger log = LoggerFactory.getLogger(Relay.class);
    private static final Duration CLOSE_TIMEOUT = Duration.ofSeconds(5);

    /** Looks take a quarter of the time at most, since each may walk past a great many held or uncommitted rows. */
    private static final int REST_FOR_EACH_LOOK = 3;

    private final DataSource dataSource;
    private final OutboxTable table;
    private final MessageBroker broker;
    private final Pace pace;
    private final Duration takeover;
    private final Backoff afterMiss;
    private final Backlog backlog = new Backlog();
    private final Holds holds = new Holds();
    private final ScheduledExecutorService threads;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private volatile @Nullable Turn current;
    private volatile @Nullable String trouble;
    private long misses;
    private long failures;

    Relay(DataSource dataSource, OutboxTable table, MessageBroker broker, Pace pace, Duration takeover) {
        this.dataSource = dataSource;
        this.table = table;
        this.broker = broker;
        this.pace = pace;
        this.takeover = takeover;
        this.afterMiss = new Backoff(Duration.ofMillis(1), takeover);
        this.threads = Daemons.named("waybill-outbox-" + table.name(), 2);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Closing ends it.
    void start() {
        long beat = takeover.toNanos() / 4;
        threads.scheduleWithFixedDelay(this::keepAlive, beat, beat, NANOSECONDS);
        threads.execute(this::run);
    }

    List<String> problems() {
        return Stream.concat(Stream.ofNullable(trouble), holds.problems().stream())
                .toList();
    }

    /** Gives the relay one more turn, and interrupts it if that takes too long. */
    void close() {
        pace.stop();
        Deadline deadline = Deadline.after(CLOSE_TIMEOUT);
        deadline.share(80).await(ended);
        threads.shutdownNow();
        deadline.await(ended);
    }

    private void run() {
        try {
            boolean more = true;
            while (more && !Thread.currentThread().isInterrupted()) {
                more = pace.awaitTurn();
                attemptTurn();
            }
        } catch (InterruptedException | BrokerClosedException e) {
            log.debug("The relay of {} stops, and leaves the rest to the next one.", table.name(), e);
        } finally {
            trouble = "The relay of the outbox " + table.name() + " has stopped, because it or its broker was closed.";
            ended.complete(null);
            threads.shutdown();
        }
    }

    private void attemptTurn() {
        try (Turn turn = new Turn(dataSource, table, takeover)) {
            current = turn;
            if (turn.take()) {
                misses = 0;
                work(turn);
            } else {
                backlog.clear();
                pace.within(afterMiss.nanos(++misses)); // The other relay may have looked just before our commit.
            }
        } catch (BrokerClosedException e) {
            throw e;
        } catch (SQLException | RuntimeException | Error e) {
            failed(e);
            return;
        }
        if (failures > 0) {
            log.info("The relay of the outbox {} works again.", table.name());
            failures = 0;
            trouble = null;
        }
    }

    private void work(Turn turn) throws SQLException {
        boolean looks = backlog.isEmpty();
        if (looks) {
            look(turn);
        }
        List<Long> ids = backlog.nextBatch();
        List<Row> rows = ids.isEmpty() ? List.of() : turn.run(connection -> table.read(connection, ids));
        Shipment shipment = new Shipment(broker, () -> turn.isHeld() && !threads.isShutdown());
        shipment.send(rows);
        settle(turn, shipment);
        for (Throwable failure : shipment.failures().values()) {
            if (failure instanceof BrokerClosedException closed) {
                throw closed;
            }
        }
        holds.afterTurn(shipment.failures());
        holds.nanosToNextTrial().ifPresent(pace::within);
        boolean leftSome = shipment.sent().size() + shipment.refused().size() < rows.size();
        if (leftSome) {
            backlog.clear();
        }
        // A turn that did not look may have been asked for by a commit, which it has not seen.
        if (leftSome || !looks || !backlog.isEmpty()) {
            pace.within(0);
        }
    }

    private void look(Turn turn) throws SQLException {
        long start = System.nanoTime();
        backlog.fill(turn.run(connection -> table.oldest(connection, holds.beforeLook(), backlog.lookRows())));
        if (backlog.isEmpty() || !holds.problems().isEmpty()) {
            pace.rest(Math.min(REST_FOR_EACH_LOOK * (System.nanoTime() - start), takeover.toNanos()));
        }
    }

    private void settle(Turn turn, Shipment shipment) throws SQLException {
        turn.run(connection -> {
            table.delete(connection, shipment.sent());
            for (Refusal refusal : shipment.refused()) {
                table.setAside(connection, refusal.row().id(), refusal.reason());
            }
            return true;
        });
        turn.commit();
        for (Refusal refusal : shipment.refused()) {
            log.error(
                    "Message {} for {} can never be sent, and is kept in {}{} until it is requeued. {}",
                    quote(refusal.row().messageId()),
                    quote(refusal.row().topic()),
                    table.name(),
                    Schema.ASIDE,
                    refusal.reason());
        }
    }

    private void failed(Throwable failure) {
        String problem =
                "The relay of the outbox %s failed, and keeps trying: %s".formatted(table.name(), Sql.reason(failure));
        if (++failures == 1) {
            log.warn("{}", problem);
        }
        log.debug("The relay's failure in full:", failure);
        trouble = problem;
        backlog.clear();
        pace.rest(Backoff.AFTER_FAILURE.nanos(failures));
        pace.within(0);
    }

    private void keepAlive() {
        Turn turn = current;
        if (turn != null) {
            turn.keepAlive();
        }
    }
}
