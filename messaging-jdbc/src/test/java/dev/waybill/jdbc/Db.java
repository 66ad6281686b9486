package dev.waybill.jdbc;

import dev.waybill.testservers.DatabaseServer;
import dev.waybill.testservers.TestServer.Tuning;

/** The databases under test. Each server starts on first use, and goes with the JVM. */
enum Db {
    POSTGRESQL,
    MARIADB;

    @SuppressWarnings("ImmutableEnumChecker")
    private DatabaseServer server;

    synchronized DatabaseServer server() {
        if (server == null) {
            server = DatabaseServer.start(name(), Tuning.QUICK_START);
        }
        return server;
    }
}
