package dev.waybill.testservers;

/** What {@code scripts/broker} runs: one broker, until this process is interrupted. */
public final class Serve {
    private Serve() {}

    /** Takes the broker's name, and prints its URL when it is ready. */
    public static void main(String[] args) throws InterruptedException {
        TestServer server;
        try {
            server = TestServer.start(args[0], TestServer.Tuning.FULL_SPEED);
        } catch (IllegalArgumentException | IllegalStateException e) {
            System.err.println(e.getMessage());
            System.exit(2);
            return;
        }
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
        System.out.println(server.url());
        Thread.currentThread().join();
    }
}
