package dev.waybill.testservers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PubSubServerTest {
    @TempDir
    Path root;

    @Test
    void jarIsFoundThroughALinkToGcloudOnceTheComponentIsInstalled() throws IOException {
        Path bin = Files.createDirectory(root.resolve("bin"));
        Files.createSymbolicLink(bin.resolve("gcloud"), create("sdk/bin/gcloud"));
        Map<String, String> environment = Map.of("PATH", bin.toString());
        assertThat(PubSubServer.jar(environment)).isEmpty();

        Path jar = create("sdk/platform/pubsub-emulator/lib/cloud-pubsub-emulator-0.8.20-all.jar");

        assertThat(PubSubServer.jar(environment)).contains(jar.toRealPath());
    }

    @Test
    void variableNamesTheJarAndAMistakeInItIsNoReasonToSkip() throws IOException {
        Path jar = create("own.jar");

        assertThat(PubSubServer.jar(Map.of("WAYBILL_PUBSUB_EMULATOR", jar + " ")))
                .contains(jar);
        assertThatThrownBy(() -> PubSubServer.jar(Map.of("WAYBILL_PUBSUB_EMULATOR", jar + "x")))
                .hasMessageContaining("own.jarx");
    }

    private Path create(String name) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        return Files.createFile(root.resolve(name));
    }
}
