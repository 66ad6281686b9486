package dev.waybill.testservers;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;

/** Finds free loopback ports. */
public final class Ports {
    /** The address that every server listens on. */
    public static final String HOST = "127.0.0.1";

    // Below the range that the system gives to outgoing connections, which could take a killed server's port.
    private static final int FIRST = 12_000;
    private static final int COUNT = 20_000;
    private static final AtomicInteger next =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(COUNT));

    private Ports() {}

    /** A port that nothing listens on, and another with each call. */
    public static int free() {
        IOException refusal = null;
        for (int tries = 0; tries < 1000; tries++) {
            int port = FIRST + next.getAndIncrement() % COUNT;
            try (ServerSocket probe = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
                return probe.getLocalPort();
            } catch (IOException taken) {
                refusal = taken;
            }
        }
        throw new IllegalStateException("Found no free port on " + HOST + ".", refusal);
    }
}
