package dev.waybill.nats.socket;

import static java.util.Objects.requireNonNull;

import io.nats.client.Options;
import io.nats.client.impl.SocketDataPort;
import java.io.IOException;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.jspecify.annotations.Nullable;

/** A socket whose TLS handshake checks the server's host name, which the client's own leaves out. */
public class VerifyingPort extends SocketDataPort {
    private @Nullable SSLContext context;

    /** For the client. */
    public VerifyingPort() {}

    @Override
    public void afterConstruct(Options options) {
        context = options.getSslContext();
    }

    @Override
    public void upgradeToSecure() throws IOException {
        SSLSocket tls = (SSLSocket) requireNonNull(context).getSocketFactory().createSocket(socket, host, port, true);
        SSLParameters parameters = tls.getSSLParameters();
        parameters.setEndpointIdentificationAlgorithm("HTTPS");
        tls.setSSLParameters(parameters);
        tls.startHandshake();
        socket = tls;
        in = tls.getInputStream();
        out = tls.getOutputStream();
        isSecure = true;
    }
}
