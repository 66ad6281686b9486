package dev.waybill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DescriptorRulesTest {
    private static final PublishOptions OPTIONS = PublishOptions.defaults();

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " ",
                "a b",
                "orders\n",
                "a/b",
                "a*",
                "a>",
                "ordre-é",
                ".",
                "..",
                "waybill.dead.x",
                "Waybill_x"
            })
    void aNameOutsideTheGrammarIsRefusedEverywhere(String name) {
        assertThatThrownBy(() -> Topic.bytes(name))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("topic name")
                .hasMessageNotContaining("\n");
        assertThatThrownBy(() -> SubscribeOptions.group(name)).hasMessageContaining("group name");
        assertThatThrownBy(() -> Endpoint.of(name, String.class, String.class)).hasMessageContaining("endpoint name");
    }

    @Test
    void aNameHas255CharactersAtMost() {
        assertThat(Topic.bytes("a".repeat(255)).name()).hasSize(255);
        assertThatThrownBy(() -> Topic.bytes("a".repeat(256))).hasMessageContaining("1 to 255");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "a b",
                "a:b",
                "ce_id",
                "CE-Type",
                "Content-Type",
                "waybill-dead-reason",
                "Nats-Msg-Id",
                "BCC",
                "é"
            })
    void aHeaderNameThatSomeBrokerForbidsOrActsOnIsRefused(String name) {
        assertThatThrownBy(() -> OPTIONS.header(name, "v"))
                .isInstanceOf(InvalidMessageException.class)
                .hasMessageContaining("header name");
    }

    @Test
    void headersAreBoundedInNumberAndSize() {
        PublishOptions full =
                OPTIONS.headers(IntStream.range(0, 64).boxed().collect(Collectors.toMap(i -> "h" + i, i -> "v")));

        assertThat(full.header("h0", "replaced").headers()).hasSize(64);
        assertThatThrownBy(() -> full.header("more", "v")).hasMessageContaining("65 headers");
        assertThatThrownBy(() -> OPTIONS.header("h", "€".repeat(11_000))).hasMessageContaining("33001 bytes");
    }

    @Test
    void textThatUtf8WouldChangeIsRefused() {
        assertThatThrownBy(() -> OPTIONS.header("h", "cut \uD83D")).hasMessageContaining("surrogate");
        assertThatThrownBy(() -> OPTIONS.id("\uDE00")).hasMessageContaining("surrogate");
        assertThatThrownBy(() -> Codec.text().encode("\uD83D")).isInstanceOf(IOException.class);
        assertThatThrownBy(() -> Codec.text().decode(new byte[] {(byte) 0xC3})).isInstanceOf(IOException.class);
    }

    @Test
    void settingAnOptionLeavesTheOriginalAlone() {
        PublishOptions changed = OPTIONS.id("a")
                .key("k")
                .header("token", "s3cret")
                .attribute("subject", "s")
                .correlationId("c");

        assertThat(List.of(changed.id(), changed.key(), changed.correlationId()))
                .containsExactly(Optional.of("a"), Optional.of("k"), Optional.of("c"));
        assertThat(OPTIONS).isEqualTo(PublishOptions.defaults()).isNotEqualTo(changed);
        assertThat(changed.toString()).contains("token").doesNotContain("s3cret");
    }

    @Test
    <E> void aTypeTokenNeedsItsWholeType() {
        assertThat(new TypeToken<List<String>>() {})
                .isEqualTo(new TypeToken<List<String>>() {})
                .isNotEqualTo(TypeToken.of(List.class));
        assertThatThrownBy(() -> new TypeToken<Map<String, List<? extends E>>>() {})
                .isInstanceOf(ConfigurationException.class);
    }
}
