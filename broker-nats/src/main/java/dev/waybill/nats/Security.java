package dev.waybill.nats;

import static dev.waybill.spi.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.waybill.ConfigurationException;
import dev.waybill.spi.TransportSettings;
import io.nats.client.AuthHandler;
import io.nats.client.Nats;
import io.nats.client.Options;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.util.Optional;
import java.util.stream.Stream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Applies the URL's scheme and credentials to the client's options. */
final class Security {
    static final String TLS_SCHEME = "nats+tls";
    static final String CA_FILE = "caFile";
    static final String TOKEN = "token";
    static final String CREDENTIALS_FILE = "credentialsFile";

    private Security() {}

    static void apply(TransportSettings url, Options.Builder options) {
        login(url, options);
        boolean ownStores = url.natives().keySet().stream().anyMatch(name -> name.endsWith("Store"));
        Optional<String> caFile = url.text(CA_FILE);
        if (!url.scheme().equals(TLS_SCHEME)) {
            if (caFile.isPresent() || ownStores) {
                throw new ConfigurationException(
                        "TLS options are set, but nats:// does not encrypt. Use nats+tls://, or remove them.");
            }
        } else if (caFile.isEmpty()) {
            try {
                options.secure();
            } catch (GeneralSecurityException e) {
                throw new ConfigurationException("The JVM's default TLS settings are unusable. Set caFile.", e);
            }
        } else if (ownStores) {
            throw new ConfigurationException(
                    "caFile cannot be combined with native.keyStore or native.trustStore. Put the CA in native.trustStore.");
        } else {
            options.sslContext(trusting(caFile.get()));
        }
    }

    /** A user with no password is a token, as in every NATS client. */
    private static void login(TransportSettings url, Options.Builder options) {
        Optional<String> user = url.user().filter(text -> !text.isEmpty());
        Optional<String> password = url.password().filter(text -> !text.isEmpty());
        Optional<String> token = url.text(TOKEN);
        Optional<String> file = url.text(CREDENTIALS_FILE);
        if (Stream.of(user, token, file).filter(Optional::isPresent).count() > 1) {
            throw new ConfigurationException("Choose one of a user in the URL, token and credentialsFile.");
        }
        if (password.isPresent()) {
            String name = user.orElseThrow(() -> new ConfigurationException(
                    "The URL has a password but no user. Write user:password@host, or token@host."));
            options.userInfo(name, password.get());
        } else {
            user.or(() -> token).ifPresent(secret -> options.token(secret.toCharArray()));
        }
        file.ifPresent(path -> options.authHandler(credentials(path)));
    }

    /** The file is read again for each connection, so it can be replaced. */
    private static AuthHandler credentials(String file) {
        AuthHandler handler = Nats.credentials(file);
        try {
            requireNonNull(handler.getID());
            return handler;
        } catch (RuntimeException e) { // Not kept as the cause, since it may quote the file.
            throw new ConfigurationException(
                    "The credentialsFile %s %s. Name a .creds file with the user's JWT and seed."
                            .formatted(quote(file), new File(file).canRead() ? "holds no seed" : "cannot be read"));
        }
    }

    private static SSLContext trusting(String file) {
        String remedy = "The caFile %s %s. Name a PEM file with the CA's certificate.";
        try (InputStream pem = new FileInputStream(file)) {
            KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
            store.load(null, null);
            for (Certificate certificate :
                    CertificateFactory.getInstance("X.509").generateCertificates(pem)) {
                store.setCertificateEntry("ca-" + store.size(), certificate);
            }
            if (store.size() == 0) {
                throw new ConfigurationException(remedy.formatted(quote(file), "holds no certificate"));
            }
            TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
            trust.init(store);
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(null, trust.getTrustManagers(), null);
            return context;
        } catch (IOException e) {
            throw new ConfigurationException(remedy.formatted(quote(file), "cannot be read"), e);
        } catch (GeneralSecurityException e) {
            throw new ConfigurationException(remedy.formatted(quote(file), "holds no certificate"), e);
        }
    }
}
