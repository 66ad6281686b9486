package dev.waybill.testservers.servicebus;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import com.azure.core.credential.AccessToken;
import com.azure.core.credential.TokenCredential;
import com.azure.messaging.servicebus.ServiceBusMessage;
import com.azure.messaging.servicebus.administration.ServiceBusAdministrationClient;
import dev.waybill.testservers.Ports;
import java.net.URLEncoder;
import java.security.GeneralSecurityException;
import java.time.Instant;
import java.util.Base64;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;

class RightsTest extends StandInCase {
    private static final AmqpErrorCondition DENIED = AmqpErrorCondition.UNAUTHORIZED_ACCESS;

    @BeforeEach
    void createQueue() {
        admin.createQueue("q");
    }

    private void sendWith(String url, String queue) {
        sender(connect(url), queue).sendMessage(new ServiceBusMessage("x"));
    }

    @Test
    void eachRightAllowsOnlyItsOwnWork() {
        String send = server.url(Right.SEND);
        String listen = server.url(Right.LISTEN);
        sendWith(send, "q");
        take(receiver(connect(listen), "q"));

        assertRefused(DENIED, "'Send' claim", () -> sendWith(listen, "q"));
        assertRefused(DENIED, "'Listen' claim", () -> take(receiver(connect(send), "q")));
        assertRefused(
                DENIED, "'Listen' claim", () -> receiver(connect(send), "q").peekMessage());
        assertRefused(
                401,
                "'Manage' claim",
                () -> admin(server.url(Right.SEND, Right.LISTEN)).getQueue("q"));
        assertRefused(
                401,
                "'Manage' claim",
                () -> admin(server.url(Right.SEND, Right.LISTEN)).createQueue("new"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"SharedAccessKey=", "SharedAccessKeyName="})
    void aWrongKeyIsRefusedOnBothProtocols(String field) {
        String wrong = server.url().replace(field, field + "x");

        assertRefused(DENIED, "InvalidSignature", () -> sendWith(wrong, "q"));
        assertRefused(401, "InvalidSignature", () -> admin(wrong).getQueue("q"));
    }

    @Test
    void aSignatureHoldsOnlyForItsEntityAndItsTime() throws GeneralSecurityException {
        admin.createQueue("q2");
        String forQ = signedFor("q", Instant.now().plusSeconds(3600));
        String expired = signedFor("", Instant.now().minusSeconds(1));
        sendWith(urlWith(forQ), "q");

        assertRefused(DENIED, "InvalidAudience", () -> sendWith(urlWith(forQ), "q2"));
        assertRefused(401, "InvalidAudience", () -> adminWith(credential(forQ)).getQueue("q2"));
        assertRefused(DENIED, "ExpiredToken", () -> sendWith(urlWith(expired), "q"));
        assertRefused(401, "ExpiredToken", () -> adminWith(credential(expired)).getQueue("q"));
    }

    private String urlWith(String signature) {
        return server.url().replaceAll("SharedAccessKeyName=[^;]+;[^;]+", "SharedAccessSignature=" + signature);
    }

    private String signedFor(String path, Instant expiry) throws GeneralSecurityException {
        String key = server.url().replaceAll(".*SharedAccessKey=([^;]+).*", "$1");
        String resource = URLEncoder.encode("sb://" + Ports.HOST + "/" + path, UTF_8);
        Mac mac = Mac.getInstance("HmacSHA256");
        mac.init(new SecretKeySpec(key.getBytes(UTF_8), "HmacSHA256"));
        String signature = Base64.getEncoder()
                .encodeToString(mac.doFinal((resource + "\n" + expiry.getEpochSecond()).getBytes(UTF_8)));
        return "SharedAccessSignature sr=%s&sig=%s&se=%d&skn=RootManageSharedAccessKey"
                .formatted(resource, URLEncoder.encode(signature, UTF_8), expiry.getEpochSecond());
    }

    @Test
    void aBearerTokenCarriesItsRights() {
        TokenCredential send = credential(server.bearerToken(Right.SEND));
        sender(connect().credential(send), "q").sendMessage(new ServiceBusMessage("x"));

        assertThat(adminWith(credential(server.bearerToken(Right.MANAGE)))
                        .getQueueRuntimeProperties("q")
                        .getActiveMessageCount())
                .isEqualTo(1);
        assertRefused(DENIED, "'Listen' claim", () -> take(receiver(connect().credential(send), "q")));
        assertRefused(401, "'Manage' claim", () -> adminWith(send).getQueue("q"));
        assertRefused(
                401, "MalformedToken", () -> adminWith(credential("unknown")).getQueue("q"));
    }

    private ServiceBusAdministrationClient adminWith(TokenCredential credential) {
        return adminBuilder().credential(Ports.HOST, credential).buildClient();
    }

    private static TokenCredential credential(String token) {
        return request -> Mono.just(new AccessToken(token, inAnHour()));
    }
}
