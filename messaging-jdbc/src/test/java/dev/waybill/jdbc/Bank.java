package dev.waybill.jdbc;

import dev.waybill.MessageBroker;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;

/** One of two services that move money from accounts in one database to accounts in another. */
final class Bank implements AutoCloseable {
    static final int ACCOUNTS = 8;
    static final String AT_THE_POINT = "Waiting to be killed.";

    /** The payee keeps two ledgers from the same messages, each as a group. */
    static final String WITH_INBOX = "guarded";

    static final String WITHOUT_INBOX = "unguarded";

    private final Topic<Transfer> transfers;
    private final Pool pool;
    private final Database database;
    private final MessageBroker broker;
    private final Point fatalPoint;
    private final AtomicInteger passesLeft;
    private Runnable closeBox = () -> {};

    /** Where a process can die. */
    enum Point {
        DEBITED_BUT_NOT_COMMITTED,
        COMMITTED_BUT_NOT_SENT,
        SENT_BUT_NOT_DELETED,
        RECORDED_BUT_NOT_CREDITED,
        CREDITED_BUT_NOT_COMMITTED,
        COMMITTED_BUT_NOT_ACKNOWLEDGED;

        boolean isPayers() {
            return compareTo(SENT_BUT_NOT_DELETED) <= 0;
        }
    }

    /** An account's transfers are numbered from 1, and the number decides the rest. */
    record Transfer(int from, int number, int to, long cents) {
        static Transfer of(int from, int number) {
            Random random = new Random(1_000_003L * from + number);
            return new Transfer(from, number, random.nextInt(ACCOUNTS), 1 + random.nextInt(10_000));
        }
    }

    /**
     * A service that stands still, to be killed, when it has passed a point that often. With no point, it never does.
     */
    Bank(String brokerUrl, String topic, String databaseUrl, Point fatalPoint, int passes) {
        this.transfers = transfers(topic);
        this.pool = new Pool(databaseUrl);
        this.database = Database.over(pool);
        this.fatalPoint = fatalPoint;
        this.passesLeft = new AtomicInteger(passes);
        Wire wire = new Wire();
        wire.afterStoring = body -> pass(Point.SENT_BUT_NOT_DELETED);
        this.broker = MessageBroker.builder()
                .url(brokerUrl)
                .decorateTransport(wire::around)
                .build();
    }

    static Topic<Transfer> transfers(String name) {
        return Topic.of(name, Transfer.class)
                .keyedBy(transfer -> "account-" + transfer.from())
                .partitions(2);
    }

    /** Takes the constructor's arguments, and then the number to pay up to. It ends with its input. */
    public static void main(String[] args) throws IOException {
        Point point = Point.valueOf(args[3]);
        Bank bank = new Bank(args[0], args[1], args[2], point, Integer.parseInt(args[4]));
        if (point.isPayers()) {
            bank.pay(Integer.parseInt(args[5]));
        } else {
            bank.receive();
        }
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }

    /** Starts making each account's transfers up to a number, from wherever the last process got to. */
    void pay(int lastNumber) {
        Outbox outbox = Outbox.builder(database, broker).createTables(true).start();
        closeBox = outbox::close;
        for (int account = 0; account < ACCOUNTS; account++) {
            int from = account;
            new Thread(() -> payFrom(outbox, from, lastNumber)).start();
        }
    }

    void receive() {
        Inbox inbox = Inbox.builder(database).createTables(true).start();
        closeBox = inbox::close;
        SubscribeOptions guarded = SubscribeOptions.group(WITH_INBOX)
                .behavior((message, chain) -> {
                    chain.proceed();
                    pass(Point.COMMITTED_BUT_NOT_ACKNOWLEDGED);
                })
                .behavior(inbox);
        broker.subscribe(transfers, guarded, message -> {
            pass(Point.RECORDED_BUT_NOT_CREDITED);
            credit(database.connection(), WITH_INBOX, message.payload());
            pass(Point.CREDITED_BUT_NOT_COMMITTED);
        });
        broker.subscribe(
                transfers,
                WITHOUT_INBOX,
                message -> database.inTransaction(connection -> credit(connection, WITHOUT_INBOX, message.payload())));
    }

    @Override
    public void close() {
        closeBox.run();
        broker.close();
        pool.close();
    }

    private void payFrom(Outbox outbox, int from, int lastNumber) {
        try {
            for (int number = paid(from) + 1; number <= lastNumber; number++) {
                Transfer transfer = Transfer.of(from, number);
                if (number % 10 == 0) {
                    try (Connection abandoned = pool.begin()) {
                        debit(abandoned, transfer);
                        outbox.publish(abandoned, transfers, new Transfer(from, -number, 0, 1_000_000));
                        abandoned.rollback();
                    }
                }
                database.inTransaction(connection -> {
                    debit(connection, transfer);
                    outbox.publish(transfers, transfer);
                    pass(Point.DEBITED_BUT_NOT_COMMITTED);
                });
                pass(Point.COMMITTED_BUT_NOT_SENT);
            }
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    /** The lock waits for a commit that the killed process had under way. */
    private int paid(int account) throws SQLException {
        return (int) pool.number("SELECT paid FROM accounts WHERE id = " + account + " FOR UPDATE");
    }

    private static void debit(Connection connection, Transfer transfer) throws SQLException {
        Sql.update(
                connection,
                "UPDATE accounts SET cents = cents - ?, paid = paid + 1 WHERE id = ?",
                transfer.cents(),
                transfer.from());
    }

    private static void credit(Connection connection, String ledger, Transfer transfer) throws SQLException {
        Sql.update(
                connection,
                "UPDATE " + ledger + " SET cents = cents + ? WHERE id = ?",
                transfer.cents(),
                transfer.to());
        Sql.update(
                connection,
                "INSERT INTO journal (ledger, payer, number) VALUES (?, ?, ?)",
                ledger,
                transfer.from(),
                transfer.number());
    }

    /** From the fatal moment on, each thread stops at its next point, which leaves work for the next process. */
    private void pass(Point point) {
        if (point == fatalPoint && passesLeft.decrementAndGet() == 0) {
            System.out.println(AT_THE_POINT);
        }
        if (fatalPoint != null && passesLeft.get() <= 0) {
            new CompletableFuture<>().join();
        }
    }
}
