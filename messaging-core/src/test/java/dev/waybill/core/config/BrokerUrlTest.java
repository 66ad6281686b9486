package dev.waybill.core.config;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.ConfigurationException;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BrokerUrlTest {
    @Test
    void everyPartIsRead() {
        BrokerUrl url =
                BrokerUrl.parse("kafka+ssl://me:p%40ss+w:rd@h1:9093,[::1]:9094,h3/v%2Fhost?a=1&native.b=x%26y=z");

        assertThat(url)
                .isEqualTo(new BrokerUrl(
                        "kafka+ssl",
                        Optional.of("me"),
                        Optional.of("p@ss+w:rd"),
                        List.of("h1:9093", "[::1]:9094", "h3"),
                        "v/host",
                        List.of(Map.entry("a", "1"), Map.entry("native.b", "x&y=z"))));
        assertThat(url).hasToString("kafka+ssl://h1:9093,[::1]:9094,h3");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "KAFKA://a:1,b:2?x=1",
                " kafka://a:1, b:2?x=1\r\n",
                "\uFEFFkafka://a:1,b:2,/?x = 1&",
                "kafka://a:1,b:2/?&x=1"
            })
    void aUrlAsPeopleTypeOrSaveItReadsLikeACleanOne(String typed) {
        assertThat(BrokerUrl.parse(typed)).isEqualTo(BrokerUrl.parse("kafka://a:1,b:2?x=1"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
      localhost:9092                   | must start with a scheme
      "kafka://u:s3cret@h"             | quotation marks
      kafka://u:s3cret/more@h          | %2F
      kafka://u:more?s3cret@h          | %3F
      kafka://u:s3cret                 | host or host:port
      kafka://h:99999                  | 65535
      kafka://a:1,kafka://b:2          | one scheme
      kafka://u:s3cret%zz@h            | %25
      kafka://h?native.password=a&s3cret | %26
      """)
    void aMistakeIsNamedWithoutRepeatingTheUrl(String typed, String remedy) {
        assertThatThrownBy(() -> BrokerUrl.parse(typed))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining(remedy)
                .hasMessageNotContaining("s3cret")
                .hasNoCause();
    }

    @Test
    void anyPasswordSurvivesEncodingAndAnUnencodedOneIsNeverMisreadOrShown() {
        Random random = new Random(6);
        String alphabet = "@:/?&=#+,[]é ";
        for (int round = 0; round < 5_000; round++) {
            String password = random.ints(random.nextInt(5), 0, alphabet.length())
                    .mapToObj(i -> alphabet.substring(i, i + 1))
                    .collect(Collectors.joining("", "s3cret", "s3cret"));
            String encoded = URLEncoder.encode(password, UTF_8).replace("+", "%20");

            assertThat(BrokerUrl.parse("redis://:" + encoded + "@h:1/0").password())
                    .contains(password);
            try {
                BrokerUrl url = BrokerUrl.parse("redis://:" + password + "@h:1/0");
                assertThat(url.password()).contains(password);
                assertThat(url).hasToString("redis://h:1");
            } catch (ConfigurationException refusal) {
                assertThat(refusal).hasMessageNotContaining("s3cret");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "Endpoint=sb://ns.example/;SharedAccessKey=a/b+c=",
                "SharedAccessKey=a/b+c=; endpoint=SB://ns.example/"
            })
    void aConnectionStringIsPassedOnWhole(String pasted) {
        BrokerUrl url = BrokerUrl.parse("\uFEFF " + pasted + "\r\n");

        assertThat(url.password()).contains(pasted);
        assertThat(url).hasToString("servicebus://");
    }

    @Test
    void anEndlessUrlIsRefused() {
        assertThatThrownBy(() -> BrokerUrl.parse("kafka://" + "a".repeat(1 << 20)))
                .hasMessageContaining("longer than");
    }
}
