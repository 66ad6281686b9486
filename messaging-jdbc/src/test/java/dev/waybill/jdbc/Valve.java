package dev.waybill.jdbc;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.sql.DataSource;

/** Stands before a pool, to see which statements are prepared, and to silence its users as a frozen process is. */
final class Valve {
    private final Queue<String> prepared = new ConcurrentLinkedQueue<>();
    private volatile CompletableFuture<Void> thawed = CompletableFuture.completedFuture(null);

    DataSource before(DataSource real) {
        return watch(DataSource.class, real);
    }

    void freeze() {
        thawed = new CompletableFuture<>();
    }

    void thaw() {
        thawed.complete(null);
    }

    /** Blocks while frozen. */
    void pass() {
        thawed.join();
    }

    long count(String statementsStart) {
        return prepared.stream().filter(sql -> sql.startsWith(statementsStart)).count();
    }

    private <T> T watch(Class<T> type, T real) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            pass();
            if (method.getName().equals("prepareStatement")) {
                prepared.add((String) args[0]);
            }
            try {
                Object result = method.invoke(real, args);
                return result instanceof Connection connection ? watch(Connection.class, connection) : result;
            } catch (InvocationTargetException e) {
                throw e.getCause();
            }
        }));
    }
}
