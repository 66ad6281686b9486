package dev.waybill.redis;

import dev.waybill.ConfigurationException;
import dev.waybill.spi.TransportSettings;
import io.lettuce.core.RedisURI;
import io.lettuce.core.internal.HostAndPort;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a URL says that Redis is.
 *
 * @param hosts the server, the sentinels, or some of the cluster's nodes
 * @param primary the name under which the sentinels know the primary; otherwise empty
 */
record Deployment(Mode mode, boolean tls, List<HostAndPort> hosts, String primary, int database) {

    /** The kinds of server, named as they name themselves. */
    enum Mode {
        STANDALONE("redis://host:6379/0", "(?<primary>)(?<database>[0-9]{1,9})?/?"),
        SENTINEL(
                "redis+sentinel://host:26379,host:26379/primary-name/0",
                "(?<primary>[^/]+)/?(?<database>[0-9]{1,9})?/?"),
        CLUSTER("redis+cluster://host:6379,host:6379", "(?<primary>)(?<database>0)?/?");

        final String example;
        private final String path;

        Mode(String example, String path) {
            this.example = example;
            this.path = path;
        }
    }

    static Deployment of(TransportSettings url) {
        String scheme = url.scheme();
        Mode mode = scheme.endsWith("+sentinel")
                ? Mode.SENTINEL
                : scheme.endsWith("+cluster") ? Mode.CLUSTER : Mode.STANDALONE;
        if (mode == Mode.STANDALONE && url.hosts().size() > 1) {
            throw new ConfigurationException(
                    "%1$s:// takes one host. For several, use %1$s+sentinel:// or %1$s+cluster://.".formatted(scheme));
        }
        Matcher path = Pattern.compile(mode.path).matcher(url.path().strip());
        if (url.hosts().isEmpty() || !path.matches()) {
            throw new ConfigurationException("The URL's %s. Write it like %s."
                    .formatted(
                            url.hosts().isEmpty() ? "host is missing" : "path does not fit its scheme", mode.example));
        }
        int port = mode == Mode.SENTINEL ? RedisURI.DEFAULT_SENTINEL_PORT : RedisURI.DEFAULT_REDIS_PORT;
        List<HostAndPort> hosts = url.hosts().stream()
                .map(HostAndPort::parse)
                .map(host -> host.hasPort() ? host : HostAndPort.of(host.getHostText(), port))
                .toList();
        String database = path.group("database");
        return new Deployment(
                mode,
                scheme.startsWith("rediss"),
                hosts,
                path.group("primary"),
                database == null ? 0 : Integer.parseInt(database));
    }
}
