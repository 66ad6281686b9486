package dev.waybill.rabbitmq;

import static dev.waybill.spi.Text.quote;

import com.rabbitmq.client.ConnectionFactory;
import com.rabbitmq.client.ConnectionFactoryConfigurator;
import dev.waybill.ConfigurationException;
import dev.waybill.spi.Text;
import dev.waybill.spi.TransportSettings;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Turns the URL, its options and the customizers into the client's settings, and vets them. */
final class ClientSettings {
    static final String TLS_SCHEME = "amqps";
    static final String CA_FILE = "caFile";

    /** The server drops a silent client after two to three of these, which frees its partitions. */
    private static final int HEARTBEAT_SECONDS = 4;

    /** The most that a server can be set to take. A message over the client's limit would end every connection. */
    private static final int LARGEST_BODY = 512 << 20;

    private static final String PROPERTIES = "client.properties.";
    private static final Set<String> NUMBERS =
            Set.of("connection.heartbeat", "connection.channel.max", "connection.timeout", "handshake.timeout");
    private static final String OWN_RECOVERY =
            "Waybill reconnects by itself, and the client's recovery would reorder messages.";
    private static final String FROM_THE_URL = "it comes from the URL.";

    /** Why settings are refused, by the start of their names. */
    private static final Map<String, String> REFUSED = Map.of(
            "connection.recovery.", OWN_RECOVERY,
            "topology.recovery.", OWN_RECOVERY,
            "connection.frame.max", "all of a message's headers must fit one frame.",
            "channel.rpc.timeout", "it follows the connect timeout. Set connectTimeout instead.",
            "ssl.",
                    "TLS must verify the server. Use amqps:// with caFile, and a RabbitCustomizer for a client certificate.",
            "host", FROM_THE_URL,
            "port", FROM_THE_URL,
            "virtual.host", FROM_THE_URL,
            "username", FROM_THE_URL,
            "password", FROM_THE_URL);

    private ClientSettings() {}

    /**
     * The factory that every connection is made from.
     *
     * @throws ConfigurationException if a setting is wrong, or would void a promise
     */
    static ConnectionFactory factory(TransportSettings url) {
        if (url.hosts().isEmpty()) {
            throw new ConfigurationException(
                    "The RabbitMQ URL names no host. Write it like amqp://user:password@host:5672/vhost.");
        }
        ConnectionFactory factory = new ConnectionFactory();
        int millis = (int) Math.min(url.connectTimeout().toMillis(), Integer.MAX_VALUE);
        int millisForEachHost = Math.max(1, millis / url.hosts().size());
        factory.setConnectionTimeout(millisForEachHost);
        factory.setHandshakeTimeout(millisForEachHost);
        factory.setChannelRpcTimeout(Math.max(1, millis));
        factory.setRequestedHeartbeat(HEARTBEAT_SECONDS);
        factory.setAutomaticRecoveryEnabled(false);
        factory.setMaxInboundMessageBodySize(LARGEST_BODY + 1);
        factory.setThreadFactory(Threads.named("io"));
        factory.setVirtualHost(url.path().isEmpty() ? ConnectionFactory.DEFAULT_VHOST : url.path());
        logIn(factory, url);
        secure(factory, url);
        url.natives().forEach(ClientSettings::vet);
        ConnectionFactoryConfigurator.load(factory, url.natives(), "");
        url.customizers(RabbitCustomizer.class).forEach(customizer -> customizer.customize(factory));

        refuseIf(factory.isAutomaticRecoveryEnabled(), "automatic recovery", OWN_RECOVERY);
        refuseIf(
                factory.getRequestedHeartbeat() == 0,
                "heartbeats",
                "an instance that is cut off would keep its messages.");
        refuseIf(url.scheme().equals(TLS_SCHEME) && !factory.isSSL(), "the socket factory", "amqps:// needs TLS.");
        factory.useBlockingIo();
        factory.enableHostnameVerification();
        return factory;
    }

    private static void logIn(ConnectionFactory factory, TransportSettings url) {
        if (url.user().isPresent() != url.password().isPresent()) {
            throw new ConfigurationException(
                    "RabbitMQ needs both a user and a password, as in " + url.scheme() + "://user:password@host.");
        }
        url.user().ifPresent(factory::setUsername);
        url.password().ifPresent(factory::setPassword);
    }

    private static void secure(ConnectionFactory factory, TransportSettings url) {
        Optional<String> caFile = url.text(CA_FILE);
        if (url.scheme().equals(TLS_SCHEME)) {
            try {
                factory.useSslProtocol(caFile.isPresent() ? trusting(caFile.get()) : SSLContext.getDefault());
            } catch (GeneralSecurityException e) {
                throw new ConfigurationException("This JVM's TLS settings are unusable: " + e.getMessage(), e);
            }
        } else if (caFile.isPresent()) {
            throw new ConfigurationException(
                    "caFile is set, but amqp:// does not encrypt. Use amqps://, or remove it.");
        }
    }

    private static SSLContext trusting(String caFile) throws GeneralSecurityException {
        KeyStore authorities = KeyStore.getInstance(KeyStore.getDefaultType());
        try (InputStream pem = Files.newInputStream(Path.of(caFile))) {
            authorities.load(null, null);
            for (Certificate authority : CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                authorities.setCertificateEntry("ca" + authorities.size(), authority);
            }
            if (authorities.size() == 0) {
                throw new CertificateException("It is empty.");
            }
        } catch (IOException | CertificateException | IllegalArgumentException e) {
            throw new ConfigurationException(
                    "The caFile %s gives no certificate. Name a PEM file with the CA's certificate."
                            .formatted(quote(caFile)),
                    e);
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(authorities);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    private static void vet(String name, String value) {
        REFUSED.forEach((start, reason) -> refuseIf(name.startsWith(start), quote(name), reason));
        refuseIf(
                name.equals(PROPERTIES + "capabilities"), quote(name), "Waybill relies on the server's notifications.");
        if (NUMBERS.contains(name)) {
            int most = name.endsWith("timeout") ? 999_999 : 65_535;
            if (!value.matches("[0-9]{1,6}") || Integer.parseInt(value) > most) {
                throw new ConfigurationException(
                        "RabbitMQ's setting %s must be a whole number from 0 to %d.".formatted(name, most));
            }
        } else if (!name.startsWith(PROPERTIES)) {
            throw new ConfigurationException("Waybill passes no setting %s to RabbitMQ's client.%s"
                    .formatted(quote(name), Text.suggestion(name, NUMBERS)));
        }
    }

    private static void refuseIf(boolean harmful, String setting, String reason) {
        if (harmful) {
            throw new ConfigurationException(
                    "RabbitMQ's setting for %s cannot be changed: %s".formatted(setting, reason));
        }
    }
}
