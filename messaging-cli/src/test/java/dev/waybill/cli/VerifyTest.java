package dev.waybill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.IngressBehavior;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class VerifyTest extends MemoryCase {
    @AfterEach
    void nothingIsLeft() {
        assertThat(broker.admin().topics()).isEmpty();
    }

    @Test
    void aSoundBrokerPasses() {
        assertThat(waybill("verify").ok().lines()).hasSize(5).allMatch(line -> line.startsWith("ok "));
    }

    @Test
    void everyCheckNoticesLoss() {
        JsonNode checks = JsonMapper.shared()
                .readTree(with((message, chain) -> {})
                        .run("verify --timeout 200ms --json")
                        .expect(Exit.FAILED)
                        .out());
        assertThat(checks.valueStream().map(check -> check.get("kept").asBoolean()))
                .hasSize(5)
                .containsOnly(false);
    }

    @Test
    void damageIsNoticed() {
        Outcome outcome = with((message, chain) ->
                        chain.proceed(message.encoded().withBody(new byte[1])))
                .run("verify");
        assertThat(outcome.expect(Exit.FAILED).out()).contains("FAILED", "another id, body or header");
    }

    @Test
    void disorderIsNoticed() {
        Outcome outcome = with((message, chain) -> {
                    if (message.key().isEmpty() || !message.id().equals("3")) {
                        chain.proceed();
                    }
                })
                .run("verify");
        assertThat(outcome.error(Exit.FAILED)).contains("1 of 5 checks failed");
        assertThat(outcome.out()).contains("overtook");
    }

    @Test
    void anInterruptStillCleansUp() throws Exception {
        TestShell.Running verifying = with((message, chain) -> {}).start("verify");
        Orders.await(() -> !broker.admin().topics().isEmpty());
        verifying.interrupt().expect(Exit.INTERRUPTED);
    }

    private TestShell with(IngressBehavior fault) {
        return shell().building(builder -> builder.ingress(fault));
    }
}
