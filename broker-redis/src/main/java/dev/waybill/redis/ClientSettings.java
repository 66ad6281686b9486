package dev.waybill.redis;

import static dev.waybill.spi.Text.quote;

import dev.waybill.ConfigurationException;
import dev.waybill.redis.Deployment.Mode;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportSettings;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.MaintNotificationsConfig;
import io.lettuce.core.RedisURI;
import io.lettuce.core.SocketOptions;
import io.lettuce.core.SslOptions;
import io.lettuce.core.SslVerifyMode;
import io.lettuce.core.TimeoutOptions;
import io.lettuce.core.internal.HostAndPort;
import io.lettuce.core.protocol.ProtocolVersion;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Turns the URL, its options and the customizers into Lettuce's settings, and refuses what would void a promise. */
final class ClientSettings {
    static final String CA_FILE = "caFile";
    static final String SENTINEL_USER = "sentinelUser";
    static final String SENTINEL_PASSWORD = "sentinelPassword";

    private static final List<String> NATIVES = List.of("clientName", "libraryName", "libraryVersion");
    private static final String NO_REPLAY =
            "Lettuce would send unanswered messages again, out of their order. Waybill reconnects by itself";
    private static final String VERIFIED =
            "TLS always verifies the certificate and the host name. Name a private CA with caFile";
    private static final String TIMED = "Waybill limits its own waits. Set connectTimeout or sendTimeout";

    final Deployment deployment;
    final Duration timeout;
    final ClientOptions options;
    private final RedisURI node;
    private final RedisURI sentinel;

    ClientSettings(TransportSettings url) {
        deployment = Deployment.of(url);
        timeout = url.connectTimeout();
        Optional<String> sentinelUser = url.text(SENTINEL_USER);
        Optional<String> sentinelPassword = url.text(SENTINEL_PASSWORD);
        if (deployment.mode() != Mode.SENTINEL && (sentinelUser.isPresent() || sentinelPassword.isPresent())) {
            throw new ConfigurationException(
                    "sentinelUser and sentinelPassword need a redis+sentinel:// URL. Use one, or remove them.");
        }
        sentinel = pattern(url.name(), sentinelUser, sentinelPassword).build();

        RedisURI.Builder server =
                pattern(url.name(), url.user(), url.password()).withDatabase(deployment.database());
        url.natives().forEach((name, value) -> setNative(server, name, value));
        ClientOptions.Builder client = ClientOptions.builder()
                .autoReconnect(false)
                .protocolVersion(ProtocolVersion.RESP3)
                .maintNotificationsConfig(MaintNotificationsConfig.disabled())
                .timeoutOptions(TimeoutOptions.create())
                .socketOptions(SocketOptions.builder().connectTimeout(timeout).build());
        url.text(CA_FILE).ifPresent(file -> client.sslOptions(trusting(file)));
        url.customizers(RedisCustomizer.class).forEach(customizer -> customizer.customize(client, server));
        options = client.build();
        node = server.build();
        checkCustomized();
    }

    /** How to connect to a data node. It holds the password. */
    RedisURI node(HostAndPort address) {
        return at(node, address);
    }

    /** How to connect to a sentinel. It holds the password. */
    RedisURI sentinel(HostAndPort address) {
        return at(sentinel, address);
    }

    private static RedisURI at(RedisURI pattern, HostAndPort address) {
        return RedisURI.builder(pattern)
                .withHost(address.getHostText())
                .withPort(address.getPort())
                .build();
    }

    private RedisURI.Builder pattern(String name, Optional<String> user, Optional<String> password) {
        RedisURI.Builder uri = RedisURI.Builder.redis(deployment.hosts().get(0).getHostText())
                .withSsl(deployment.tls())
                .withTimeout(timeout)
                .withClientName(name.replaceAll("[^!-~]", "_"));
        if (password.isEmpty() && user.isPresent()) {
            throw new ConfigurationException(
                    "A user needs a password. Write user:password@host, or :password@host for the default user; for sentinels, set sentinelPassword.");
        }
        password.ifPresent(secret -> uri.withAuthentication(user.orElse("default"), secret));
        return uri;
    }

    private SslOptions trusting(String file) {
        if (!deployment.tls()) {
            throw new ConfigurationException(
                    "caFile is set, but redis:// does not encrypt. Use rediss://, or remove it.");
        }
        // Lettuce reads it for each connection, where a bad file would look like an outage.
        try (InputStream pem = new FileInputStream(file)) {
            CertificateFactory.getInstance("X.509").generateCertificate(pem);
        } catch (IOException | CertificateException e) {
            throw new ConfigurationException(
                    "Could not read a certificate from the caFile %s. Name a PEM file with the CA's certificate."
                            .formatted(quote(file)),
                    e);
        }
        return SslOptions.builder()
                .jdkSslProvider()
                .trustManager(new File(file))
                .build();
    }

    private static void setNative(RedisURI.Builder server, String name, String value) {
        String option = "native." + name;
        switch (name.toLowerCase(Locale.ROOT)) {
            case "clientname" -> server.withClientName(word(option, value));
            case "libraryname" -> server.withLibraryName(word(option, value));
            case "libraryversion" -> server.withLibraryVersion(word(option, value));
            case "autoreconnect" -> throw refusal(option, NO_REPLAY);
            case "verifypeer" -> throw refusal(option, VERIFIED);
            case "timeout" -> throw refusal(option, TIMED);
            default ->
                throw new ConfigurationException(
                        "Lettuce has no setting %s that a URL can hold.%s The others need a RedisCustomizer."
                                .formatted(quote(name), Text.suggestion(name, NATIVES)));
        }
    }

    private static String word(String option, String value) {
        if (!value.matches("[!-~]+")) {
            throw new ConfigurationException(option + " must be printable ASCII with no spaces.");
        }
        return value;
    }

    private void checkCustomized() {
        if (options.isAutoReconnect()
                || options.getDisconnectedBehavior() == ClientOptions.DisconnectedBehavior.ACCEPT_COMMANDS) {
            throw refusal("autoReconnect or disconnectedBehavior", NO_REPLAY);
        }
        if (node.isSsl() != deployment.tls()) {
            throw refusal("ssl", "the URL's scheme decides that. Use rediss:// for TLS");
        }
        if (node.getVerifyMode() != SslVerifyMode.FULL) {
            throw refusal("verifyPeer", VERIFIED);
        }
        if (options.getTimeoutOptions().isTimeoutCommands()) {
            throw refusal("timeoutOptions", TIMED);
        }
        if (options.getConfiguredProtocolVersion() != ProtocolVersion.RESP3) {
            throw refusal("protocolVersion", "Waybill speaks RESP3");
        }
        if (options.getRequestQueueSize() != ClientOptions.DEFAULT_REQUEST_QUEUE_SIZE) {
            throw refusal("requestQueueSize", "the send window bounds the queue. Set sendWindowMessages");
        }
    }

    private static ConfigurationException refusal(String setting, String reason) {
        return new ConfigurationException("Lettuce's %s cannot be changed: %s.".formatted(setting, reason));
    }
}
