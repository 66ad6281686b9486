package dev.waybill.servicebus;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.azure.core.amqp.AmqpRetryMode;
import com.azure.core.amqp.AmqpRetryOptions;
import dev.waybill.ConfigurationException;
import dev.waybill.spi.TransportSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class SettingsTest {
    private static final String KEY = "c2VjcmV0+c2VjcmV0/c2VjcmV0=";
    private static final String PORTAL =
            "Endpoint=sb://shop.servicebus.invalid/;SharedAccessKeyName=app;SharedAccessKey=" + KEY;
    private static final String FOR_THE_SDK =
            "Endpoint=sb://shop.servicebus.invalid;SharedAccessKeyName=app;SharedAccessKey=" + KEY
                    + ";UseDevelopmentEmulator=false";

    @Test
    void connectionStringIsReadAsPeoplePasteIt() {
        for (String pasted : List.of(
                PORTAL,
                PORTAL + ";",
                " " + PORTAL.replace(";", " ;\r\n") + "\r\n",
                PORTAL.replace("SharedAccess", "sharedaccess"),
                PORTAL + ";EntityPath=orders")) {
            assertThat(Address.parse(pasted).connectionString()).contains(FOR_THE_SDK);
        }
        assertThat(Address.parse(PORTAL + ";EntityPath=orders").entity()).isEqualTo("orders");
        assertThat(Address.parse(PORTAL)).hasToString("shop.servicebus.invalid");
    }

    @Test
    void signatureIsPassedOnWhole() {
        String signature = "SharedAccessSignature sr=shop&sig=abc%3D&se=99&skn=app";

        assertThat(Address.parse("Endpoint=sb://shop.invalid;SharedAccessSignature=" + signature)
                        .signature())
                .contains(signature);
    }

    @Test
    void damagedConnectionStringIsRefusedWithoutItsKey() {
        for (String damaged : List.of(
                PORTAL.replace(";", " "),
                PORTAL.replace("SharedAccessKey=", ""),
                PORTAL.replace("SharedAccessKeyName=app;", ""),
                PORTAL + ";SharedAccessKey=" + KEY,
                PORTAL + ";UseDevelopmentEmulator=" + KEY,
                PORTAL + ";SharedAccessSignature=SharedAccessSignature sig=" + KEY)) {
            assertThatThrownBy(() -> Address.parse(damaged))
                    .isInstanceOf(ConfigurationException.class)
                    .hasNoCause()
                    .hasMessageNotContaining("c2VjcmV0");
        }
    }

    @Test
    void urlWithAKeyIsTheSameAsTheConnectionString() {
        ClientSettings settings = ClientSettings.of(url("app", KEY, Map.of()));

        assertThat(settings.address().connectionString()).contains(FOR_THE_SDK);
    }

    @Test
    void urlWithoutAKeyNeedsACustomizer() {
        assertThatThrownBy(() -> ClientSettings.of(url(null, null, Map.of())))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("ServiceBusCustomizer.credential");

        ClientSettings settings = ClientSettings.of(url(
                null, null, Map.of("customizers", List.of(ServiceBusCustomizer.credential(request -> Mono.empty())))));

        assertThat(settings.address()).isEqualTo(new Address("shop.servicebus.invalid", -1, null, null, false));
    }

    @Test
    void retryBudgetReachesTheSdk() {
        Map<String, Object> options = Map.of(
                "retries", OptionalLong.of(7),
                "retryDelay", Optional.of(Duration.ofSeconds(2)),
                "retryMaxDelay", Optional.of(Duration.ofSeconds(40)),
                "retryMode", Optional.of(AmqpRetryMode.FIXED),
                "tryTimeout", Optional.of(Duration.ofSeconds(9)));

        assertThat(ClientSettings.of(url("app", KEY, options)).retry())
                .isEqualTo(new AmqpRetryOptions()
                        .setMaxRetries(7)
                        .setDelay(Duration.ofSeconds(2))
                        .setMaxDelay(Duration.ofSeconds(40))
                        .setMode(AmqpRetryMode.FIXED)
                        .setTryTimeout(Duration.ofSeconds(9)));
    }

    @Test
    void settingsThatCannotWorkAreRefusedByName() {
        Map.of("lockDuration", 4, "retryMaxDelay", 4, "tryTimeout", 1)
                .forEach((option, seconds) -> assertThatThrownBy(() -> ClientSettings.of(
                                url("app", KEY, Map.of(option, Optional.of(Duration.ofSeconds(seconds))))))
                        .isInstanceOf(ConfigurationException.class)
                        .hasMessageContaining(option));
        assertThatThrownBy(() -> ClientSettings.of(url("app", KEY, Map.of("natives", Map.of("prefetch", "1")))))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("native.prefetch");
    }

    /**
     * What the engine would hand over for a servicebus:// URL, which no test may open. Answers go by option or method.
     */
    private static TransportSettings url(String user, String password, Map<String, Object> answers) {
        return (TransportSettings) java.lang.reflect.Proxy.newProxyInstance(
                SettingsTest.class.getClassLoader(),
                new Class<?>[] {TransportSettings.class},
                (proxy, method, args) -> {
                    Object answer =
                            answers.get(args != null && args[0] instanceof String option ? option : method.getName());
                    return answer != null
                            ? answer
                            : switch (method.getName()) {
                                case "hosts" -> List.of("shop.servicebus.invalid");
                                case "path" -> "";
                                case "user" -> Optional.ofNullable(user);
                                case "password" -> Optional.ofNullable(password);
                                case "natives" -> Map.of();
                                case "customizers" -> List.of();
                                case "number" -> OptionalLong.empty();
                                default -> Optional.empty();
                            };
                });
    }
}
