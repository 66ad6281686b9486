package dev.waybill.jdbc;

import static dev.waybill.jdbc.Bank.ACCOUNTS;
import static dev.waybill.jdbc.Bank.WITHOUT_INBOX;
import static dev.waybill.jdbc.Bank.WITH_INBOX;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.jdbc.Bank.Point;
import dev.waybill.jdbc.Bank.Transfer;
import dev.waybill.testservers.RabbitServer;
import dev.waybill.testservers.TestServer;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Money moves between two databases while the processes on both sides are killed with SIGKILL, once at each
 * {@link Point}, in an order and after a number of transfers that {@code -Dwaybill.seed} decides.
 */
class MoneyTest extends DatabaseCase {
    private static final long SEED = Long.getLong("waybill.seed", 1);
    private static final long OPENING_CENTS = 10_000_000;
    private static final int TRANSFERS_IN_A_LIFE = 30;
    private static final int LAST_NUMBER = 4 * TRANSFERS_IN_A_LIFE;

    /** RabbitMQ hands a dead consumer's messages on at once, where the others wait for a lease to end. */
    private static TestServer rabbit;

    private Pool payer;
    private Pool payee;

    @BeforeAll
    static void startBroker() {
        rabbit = RabbitServer.start(TestServer.Tuning.QUICK_START);
    }

    @AfterAll
    static void stopBroker() {
        rabbit.close();
    }

    @Test
    void totalsAreExactWithTheInboxAndWrongWithoutIt() throws Exception {
        openAccounts();
        CompletableFuture<Void> payeeKills =
                CompletableFuture.runAsync(() -> killAtEachPoint(false), task -> new Thread(task).start());
        killAtEachPoint(true);
        closing(new Bank(rabbit.url(), db.name(), payer.getJdbcUrl(), null, 0)).pay(LAST_NUMBER);
        payeeKills.get();
        closing(new Bank(rabbit.url(), db.name(), payee.getJdbcUrl(), null, 0)).receive();
        await().until(() ->
                payee.number("SELECT COUNT(DISTINCT CONCAT(ledger, payer)) FROM journal WHERE number = " + LAST_NUMBER)
                        == 2 * ACCOUNTS);

        List<Transfer> all = IntStream.range(0, ACCOUNTS * LAST_NUMBER)
                .mapToObj(i -> Transfer.of(i % ACCOUNTS, 1 + i / ACCOUNTS))
                .toList();
        for (int id = 0; id < ACCOUNTS; id++) {
            int account = id;
            assertThat(payer.number("SELECT cents FROM accounts WHERE id = " + account))
                    .isEqualTo(OPENING_CENTS - sum(all.stream().filter(each -> each.from() == account)));
            assertThat(payee.number("SELECT cents FROM " + WITH_INBOX + " WHERE id = " + account))
                    .isEqualTo(sum(all.stream().filter(each -> each.to() == account)));
            assertThat(payee.query(
                            "SELECT number FROM journal WHERE ledger = '%s' AND payer = %s ORDER BY id"
                                    .formatted(WITH_INBOX, account),
                            row -> row.getInt(1)))
                    .isEqualTo(IntStream.rangeClosed(1, LAST_NUMBER).boxed().toList());
        }
        assertThat(total(WITH_INBOX)).isEqualTo(ACCOUNTS * OPENING_CENTS);
        assertThat(total(WITHOUT_INBOX))
                .as("repeats make money out of nothing")
                .isGreaterThan(ACCOUNTS * OPENING_CENTS);
        System.out.printf(
                "%s, seed %s: %s cents at the start, %s with the inbox, %s without%n",
                db, SEED, ACCOUNTS * OPENING_CENTS, total(WITH_INBOX), total(WITHOUT_INBOX));
    }

    private void openAccounts() throws SQLException {
        payer = pool;
        payee = closing(new Pool(db.server().createDatabase()));
        payer.update("CREATE TABLE accounts (id integer PRIMARY KEY, cents bigint, paid integer)");
        payee.update("CREATE TABLE journal (id serial, ledger varchar(20), payer integer, number integer)");
        for (String ledger : List.of(WITH_INBOX, WITHOUT_INBOX)) {
            payee.update("CREATE TABLE " + ledger + " (id integer PRIMARY KEY, cents bigint)");
        }
        for (int account = 0; account < ACCOUNTS; account++) {
            payer.update("INSERT INTO accounts VALUES (?, ?, 0)", account, OPENING_CENTS);
            payee.update("INSERT INTO " + WITH_INBOX + " VALUES (?, 0)", account);
            payee.update("INSERT INTO " + WITHOUT_INBOX + " VALUES (?, 0)", account);
        }
        broker(rabbit.url()).admin().declare(Bank.transfers(db.name()), WITH_INBOX, WITHOUT_INBOX);
    }

    private void killAtEachPoint(boolean ofPayer) {
        Random random = new Random(SEED + 31L * db.name().length() + (ofPayer ? 0 : 1_000));
        List<Point> points = new ArrayList<>(Stream.of(Point.values())
                .filter(point -> point.isPayers() == ofPayer)
                .toList());
        Collections.shuffle(points, random);
        for (int life = 0; life < points.size(); life++) {
            int passes = 1 + random.nextInt(ACCOUNTS * TRANSFERS_IN_A_LIFE - 1);
            runAndKill(
                    (ofPayer ? payer : payee).getJdbcUrl(), points.get(life), passes, (life + 1) * TRANSFERS_IN_A_LIFE);
        }
    }

    private void runAndKill(String databaseUrl, Point point, int passes, int lastNumber) {
        ProcessBuilder command = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Bank.class.getName(),
                        rabbit.url(),
                        db.name(),
                        databaseUrl,
                        point.name(),
                        Integer.toString(passes),
                        Integer.toString(lastNumber))
                .redirectErrorStream(true);
        try {
            Process process = command.start();
            try (BufferedReader output = process.inputReader()) {
                boolean reached = output.lines().peek(System.out::println).anyMatch(Bank.AT_THE_POINT::equals);
                assertThat(reached).as("the process reached %s", point).isTrue();
            } finally {
                process.destroyForcibly().onExit().join();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private long total(String ledger) throws SQLException {
        return payer.number("SELECT SUM(cents) FROM accounts") + payee.number("SELECT SUM(cents) FROM " + ledger);
    }

    private static long sum(Stream<Transfer> transfers) {
        return transfers.mapToLong(Transfer::cents).sum();
    }
}
