package dev.waybill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("packaged")
class ArchiveTest {
    @Test
    void theArchiveRunsByItself(@TempDir Path folder) throws Exception {
        Outcome outcome =
                new Launcher("", folder).run("""
                set -e
                unset WAYBILL_CLASSPATH
                mkdir 'a folder' && cd 'a folder'
                "$JAVA_HOME/bin/jar" xf '%s'/waybill-*.zip
                chmod +x waybill-*/bin/waybill
                ln -s waybill-*/bin/waybill link
                JAVA_OPTS=-Xlog:class+load:file=../classes ./link --help
                ./link plan orders --group billing --url pubsub://nowhere
                source <(./link completion) && complete -p waybill
                """.formatted(Path.of("target").toAbsolutePath()));

        assertThat(outcome.ok()).contains("Exit codes:", "orders~billing", "_complete_waybill");
        assertThat(Files.readAllLines(folder.resolve("classes")))
                .anyMatch(line -> line.contains("picocli"))
                .noneMatch(line -> line.contains("lib/more"));
    }
}
