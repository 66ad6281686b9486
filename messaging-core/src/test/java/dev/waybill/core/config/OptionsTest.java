package dev.waybill.core.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.ConfigurationException;
import dev.waybill.Window;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OptionsTest {
    private enum Colour {
        DARK_RED,
        BLUE
    }

    private static Options options(String query) {
        return new Options(BrokerUrl.parse("x://?" + query).query(), List.of());
    }

    @Test
    void theDefaultsAreThoseOfTheManual() {
        assertThat(Settings.from(options("")))
                .isEqualTo(new Settings(
                        "waybill",
                        true,
                        Duration.ZERO,
                        Duration.ofSeconds(10),
                        Duration.ofSeconds(30),
                        Duration.ofSeconds(5),
                        Duration.ofSeconds(20),
                        Duration.ofSeconds(10),
                        Duration.ofSeconds(30),
                        new Window(32_768, 16 << 20),
                        Map.of(),
                        Map.of()));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sendTimeout=120s",
                "SENDTIMEOUT=2M",
                "send-timeout=2 min",
                "send_timeout=120000ms",
                "sendTimeout=PT2M",
                "sendTimeout=2m&sendTimeout=2m"
            })
    void namesAndDurationsAreReadAsPeopleWriteThem(String query) {
        assertThat(Settings.from(options(query)).sendTimeout()).isEqualTo(Duration.ofMinutes(2));
    }

    @Test
    void otherValuesAreReadAsPeopleWriteThem() {
        Options options = options("a=FALSE&b=2 MiB&c=3kb&d=Dark-Red&Bind.Topic.Orders=legacy&native.Linger.ms=5");

        assertThat(options.flag("a")).contains(false);
        assertThat(List.of(options.size("b"), options.size("c")))
                .containsExactly(Optional.of(2L << 20), Optional.of(3_000L));
        assertThat(options.choice("d", Colour.class)).contains(Colour.DARK_RED);
        assertThat(Settings.from(options).topicBindings()).isEqualTo(Map.of("Orders", "legacy"));
        assertThat(options.family(Options.NATIVE)).isEqualTo(Map.of("Linger.ms", "5"));
    }

    @Test
    void theBuilderWinsOverTheUrl() {
        Options options =
                new Options(List.of(Map.entry("closetimeout", "1s")), List.of(Map.entry("closeTimeout", "2s")));

        assertThat(Settings.from(options).closeTimeout()).isEqualTo(Duration.ofSeconds(2));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
      sendTimeout=30                | with its unit
      sendTimeout=0                 | from 1ms
      sendTimeout=-PT1S             | with its unit
      sendTimeout=pancake           | with its unit
      topicWait=999999999999d       | a year at most
      provision=maybe               | true or false
      sendWindowMessages=0          | from 1 to 1048576
      sendWindowBytes=999999999999GiB | a size from
      name=a b                      | instance name
            sendTimeout=1s;native.pw=x    | without an & between
      bind.topic.orders=            | incomplete
      name=a&name=b                 | twice
      sendTimout=1s                 | Did you mean "sendTimeout"?
      """)
    void aMistakeIsNamed(String query, String complaint) {
        assertThatThrownBy(() -> {
                    options(query).refuseAllBut(Settings.NAMES);
                    Settings.from(options(query));
                })
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(complaint);
    }
}
