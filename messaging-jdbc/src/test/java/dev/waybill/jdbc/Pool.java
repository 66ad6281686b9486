package dev.waybill.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** A connection pool, with short ways to run statements that commit by themselves. */
final class Pool extends HikariDataSource {

    Pool(String url) {
        setJdbcUrl(url);
        setMinimumIdle(0);
        setMaximumPoolSize(12);
    }

    /** A connection in a transaction. */
    Connection begin() throws SQLException {
        Connection connection = getConnection();
        connection.setAutoCommit(false);
        return connection;
    }

    void update(String sql, Object... parameters) throws SQLException {
        try (Connection connection = getConnection()) {
            Sql.update(connection, sql, parameters);
        }
    }

    <T> List<T> query(String sql, Sql.Step<ResultSet, T> reader) throws SQLException {
        try (Connection connection = getConnection()) {
            return Sql.query(connection, sql, reader);
        }
    }

    List<String> texts(String sql) throws SQLException {
        return query(sql, row -> row.getString(1));
    }

    long number(String sql) throws SQLException {
        return query(sql, row -> row.getLong(1)).get(0);
    }
}
