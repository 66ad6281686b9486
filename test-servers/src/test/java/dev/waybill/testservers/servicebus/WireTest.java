package dev.waybill.testservers.servicebus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.messaging.servicebus.administration.models.CreateQueueOptions;
import java.io.IOException;
import java.net.Socket;
import java.util.Collections;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.qpid.proton.Proton;
import org.apache.qpid.proton.amqp.Symbol;
import org.apache.qpid.proton.amqp.messaging.AmqpValue;
import org.apache.qpid.proton.amqp.messaging.ApplicationProperties;
import org.apache.qpid.proton.amqp.messaging.Properties;
import org.apache.qpid.proton.amqp.messaging.Source;
import org.apache.qpid.proton.amqp.messaging.Target;
import org.apache.qpid.proton.engine.Connection;
import org.apache.qpid.proton.engine.EndpointState;
import org.apache.qpid.proton.engine.Link;
import org.apache.qpid.proton.engine.Receiver;
import org.apache.qpid.proton.engine.Sender;
import org.apache.qpid.proton.engine.Session;
import org.apache.qpid.proton.engine.Transport;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What the Java SDK never puts on the wire, from a bare socket. */
class WireTest extends StandInCase {
    private final Transport transport = Proton.transport();
    private Socket socket;

    @BeforeEach
    void connectBare() throws IOException {
        socket = closing(openSocket());
        socket.setSoTimeout((int) PATIENCE.toMillis());
    }

    @Test
    void drainingGivesWhatThereIsAndUsesUpTheCredit() throws IOException {
        admin.createQueue("q");
        for (int i = 0; i < 3; i++) {
            send("q", "x".repeat(200_000));
        }
        Session session = openSession();
        putToken(session);
        Receiver receiver = attach(session.receiver("drained"), "q", "here");
        receiver.drain(10);
        exchangeUntil(() -> !receiver.draining());

        assertThat(receiver.getQueued()).isEqualTo(3);
        send("q", "later");
        assertThat(view("q").locked()).isEqualTo(3);
    }

    @Test
    void aWaitForASessionCanBeGivenUp() throws IOException {
        admin.createQueue("q", new CreateQueueOptions().setSessionRequired(true));
        Session session = openSession();
        putToken(session);
        for (int i = 0; i < 8; i++) {
            Receiver waiting = waitForSession(session);
            waiting.close();
            exchangeUntil(() -> waiting.getRemoteState() == EndpointState.CLOSED);
        }
        assertThat(view("q").links()).isZero();

        waitForSession(session);
        session.close();
        exchangeUntil(() -> session.getRemoteState() == EndpointState.CLOSED);
        assertThat(server.connections()).isEqualTo(1);
    }

    @Test
    void aLinkNeedsAToken() throws IOException {
        admin.createQueue("q");
        Sender sender = attach(openSession().sender("refused"), "here", "q");
        exchangeUntil(() -> sender.getRemoteState() == EndpointState.CLOSED);

        assertThat(sender.getRemoteTarget()).isNull();
        assertThat(sender.getRemoteCondition().getCondition().toString()).isEqualTo("amqp:unauthorized-access");
    }

    @ParameterizedTest
    @ValueSource(strings = {"NONSENSE\r\n\r\n", "PUT /q HTTP/1.1\r\nContent-Length: many\r\n\r\n"})
    void malformedHttpIsRefused(String request) throws IOException {
        socket.getOutputStream().write(request.getBytes(UTF_8));

        assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8)).startsWith("HTTP/1.1 400");
    }

    @Test
    void aTlsHandshakeIsCutOff() throws IOException {
        socket.getOutputStream().write(new byte[] {0x16, 3, 1});

        assertThat(socket.getInputStream().read()).isEqualTo(-1);
    }

    private static Receiver waitForSession(Session session) {
        Receiver receiver = attach(session.receiver("waiting"), "q", "here");
        ((Source) receiver.getSource())
                .setFilter(Collections.singletonMap(Symbol.valueOf("com.microsoft:session-filter"), null));
        return receiver;
    }

    private Session openSession() {
        transport.sasl().client();
        transport.sasl().setMechanisms("ANONYMOUS");
        Connection connection = Proton.connection();
        transport.bind(connection);
        connection.open();
        Session session = connection.session();
        session.open();
        return session;
    }

    private void putToken(Session session) throws IOException {
        Sender requests = attach(session.sender("requests"), "cbs", "$cbs");
        Receiver replies = attach(session.receiver("replies"), "$cbs", "cbs");
        replies.flow(1);
        exchangeUntil(() -> requests.getCredit() > 0);
        Properties properties = new Properties();
        properties.setReplyTo("cbs");
        byte[] request = Codec.write(
                properties,
                new ApplicationProperties(Map.of("operation", "put-token", "name", "q")),
                new AmqpValue(server.bearerToken(Right.LISTEN)));
        requests.delivery(new byte[1]);
        requests.send(request, 0, request.length);
        requests.advance();
        exchangeUntil(() -> replies.getQueued() == 1);
    }

    private static <L extends Link> L attach(L link, String from, String to) {
        Source source = new Source();
        source.setAddress(from);
        Target target = new Target();
        target.setAddress(to);
        link.setSource(source);
        link.setTarget(target);
        link.open();
        return link;
    }

    private void exchangeUntil(BooleanSupplier done) throws IOException {
        while (!done.getAsBoolean()) {
            while (transport.pending() > 0) {
                byte[] output = new byte[transport.pending()];
                transport.head().get(output);
                socket.getOutputStream().write(output);
                transport.pop(output.length);
            }
            byte[] input = new byte[transport.capacity()];
            transport.tail().put(input, 0, socket.getInputStream().read(input));
            transport.process();
        }
    }
}
