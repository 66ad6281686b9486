package dev.waybill.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TextTest {
    @Test
    void quotingDisarmsWhatWouldForgeALineOrSteerATerminal() {
        assertThat(Text.quote("a\r\n\u001b[2J\u202e€")).isEqualTo("\"a\\u000d\\u000a\\u001b[2J\\u202e€\"");
    }

    @Test
    void shorteningNeverSplitsACharacter() {
        assertThat(Text.shorten("ab😀cd", 3)).isEqualTo("ab...");
        assertThat(Text.shorten("ab😀", 4)).isEqualTo("ab😀");
    }

    @Test
    void theNearestNameIsSuggested() {
        List<String> known = List.of("sendTimeout", "closeTimeout", "provision");

        assertThat(Text.suggestion("SENDTIMOUT", known)).isEqualTo(" Did you mean \"sendTimeout\"?");
        assertThat(Text.suggestion("provisoin", known)).contains("provision");
        assertThat(Text.suggestion("password", known)).isEmpty();
    }

    @Test
    void theUtf8LengthAgreesWithTheJdk() {
        Random random = new Random(5);
        for (int round = 0; round < 1_000; round++) {
            int[] points = random.ints(20, 0, 1 << random.nextInt(7, 21))
                    .filter(c -> c < 0xD800 || c > 0xDFFF)
                    .toArray();
            String text = new String(points, 0, points.length);

            assertThat(Text.utf8Length("text", text)).isEqualTo(text.getBytes(UTF_8).length);
        }
    }
}
