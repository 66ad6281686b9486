package dev.waybill.pubsub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.api.gax.core.GoogleCredentialsProvider;
import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.InstantiatingGrpcChannelProvider;
import com.google.cloud.pubsub.v1.stub.PublisherStubSettings;
import dev.waybill.ConfigurationException;
import dev.waybill.spi.TransportSettings;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Looks at the settings that would be used. Nothing here builds a client. */
class SettingsTest {
    private static final Map<String, String> VARIABLE = Map.of("PUBSUB_EMULATOR_HOST", "127.0.0.1:1");

    @Test
    void defaultIsTheServiceWithApplicationDefaultCredentials() {
        Target target = Target.of(settings("My-Project", Map.of()), Map.of("PUBSUB_EMULATOR_HOST", " "));

        assertThat(target).isEqualTo(new Target("my-project", Optional.empty(), false));
        PublisherStubSettings.Builder built = configured(target);
        assertThat(built.getCredentialsProvider()).isInstanceOf(GoogleCredentialsProvider.class);
        assertThat(built.getEndpoint()).isNull();
        assertThat(built.getTransportChannelProvider())
                .isInstanceOfSatisfying(InstantiatingGrpcChannelProvider.class, channel -> {
                    assertThat(channel.toBuilder().getChannelConfigurator())
                            .as("what could turn TLS off")
                            .isNull();
                    assertThat(channel.toBuilder().getMaxInboundMessageSize()).isGreaterThan(10 << 20);
                });
    }

    @Test
    void regionalEndpointKeepsTheCredentials() {
        PublisherStubSettings.Builder built =
                configured(Target.of(settings("p", Map.of("endpoint", "regional.invalid")), Map.of()));

        assertThat(built.getEndpoint()).isEqualTo("regional.invalid:443");
        assertThat(built.getCredentialsProvider()).isInstanceOf(GoogleCredentialsProvider.class);
    }

    @Test
    void variableNamesAnEmulatorThatGetsNoCredentialsUnlessTheUrlNamesAnother() {
        PublisherStubSettings.Builder built =
                configured(Target.of(settings("p", Map.of("endpoint", "regional.invalid")), VARIABLE));

        assertThat(built.getEndpoint()).isEqualTo("127.0.0.1:1");
        assertThat(built.getCredentialsProvider()).isInstanceOf(NoCredentialsProvider.class);
        assertThat(Target.of(settings("p", Map.of("emulator", "127.0.0.1:2")), VARIABLE))
                .hasToString("the Pub/Sub emulator at 127.0.0.1:2");
    }

    @ParameterizedTest
    @CsvSource({
        "' LocalHost:9 ', localhost:9",
        "localhost, localhost:8085",
        "http://localhost:9/, localhost:9",
        "[::1]:9, [::1]:9",
        "::1:9, [::1]:9"
    })
    void addressIsReadAsPeopleWriteIt(String typed, String meant) {
        assertThat(Target.Address.parse("emulator", typed, 8085)).hasToString(meant);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ":9", "host:0", "host:99999", "host:port", "a b:1", "::1"})
    void badAddressIsNamed(String typed) {
        assertThatThrownBy(() -> Target.Address.parse("emulator", typed, 8085))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("emulator must be host:port");
    }

    @Test
    void mistakenUrlsGetTheRemedy() {
        Map.of(
                        settings("localhost:8085", Map.of()), "?emulator=localhost:8085",
                        settings("", Map.of()), "pubsub://my-project",
                        settings("p", Map.of("emulator", "a", "endpoint", "b")), "Keep one",
                        settings("p", Map.of("user", "me")), "Application Default Credentials",
                        settings("p", Map.of("native", "x")), "PubSubCustomizer")
                .forEach((settings, remedy) -> assertThatThrownBy(() -> Target.of(settings, Map.of()))
                        .isInstanceOf(ConfigurationException.class)
                        .hasMessageContaining(remedy));
    }

    private static PublisherStubSettings.Builder configured(Target target) {
        try (Clients clients = new Clients(target, List.of())) {
            return clients.configured(PublisherStubSettings.newBuilder(), 1);
        }
    }

    /** Stands in for the engine's parsed URL, since going through the engine would connect. */
    private static TransportSettings settings(String host, Map<String, String> options) {
        return (TransportSettings) Proxy.newProxyInstance(
                SettingsTest.class.getClassLoader(),
                new Class<?>[] {TransportSettings.class},
                (self, method, arguments) -> switch (method.getName()) {
                    case "hosts" -> List.of(host);
                    case "path" -> "";
                    case "user", "password" -> Optional.ofNullable(options.get(method.getName()));
                    case "text" -> Optional.ofNullable(options.get((String) arguments[0]));
                    case "natives" -> options.containsKey("native") ? options : Map.of();
                    case "hashCode" -> System.identityHashCode(self);
                    case "equals" -> self == arguments[0];
                    default -> throw new UnsupportedOperationException(method.getName());
                });
    }
}
