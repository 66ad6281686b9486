package dev.waybill.examples;

import static java.io.File.pathSeparator;
import static org.assertj.core.api.Assertions.assertThat;

import dev.waybill.examples.hello.Hello;
import dev.waybill.testservers.KafkaServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** One program finds its broker however it is packaged. */
@Tag("packaged")
@ExtendWith(SharedKafka.class)
class DiscoveryTest {
    private static final Predicate<String> ALL = except("");
    private static final Predicate<String> NO_BROKER = except("(broker-|messaging-core).*");
    private static final Predicate<String> MEMORY_ONLY = except("(broker-(?!memory)|kafka-).*");

    /** Google's jars share packages, which the module path forbids. */
    private static final Predicate<String> MODULAR = Pattern.compile(
                    "\\b(broker-pubsub|com.google|io.grpc|io.opencensus|dev.cel)\\b")
            .asPredicate()
            .negate();

    @TempDir
    static Path module;

    enum Packaging {
        CLASS_PATH,
        MODULE_PATH,
        SHADED_JAR
    }

    @BeforeAll
    static void compileAsAModule() throws IOException {
        Path descriptor = Files.writeString(module.resolve("module-info.java"), """
                module hello {
                    requires dev.waybill.events;
                    opens dev.waybill.examples.hello;
                }
                """);
        String source = "src/main/java/" + Hello.class.getName().replace('.', '/') + ".java";
        String[] arguments = {"-p", Launch.jars(NO_BROKER), "-d", module.toString(), descriptor.toString(), source};
        assertThat(ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, arguments))
                .isZero();
    }

    @ParameterizedTest
    @EnumSource
    void theUrlInTheEnvironmentPicksAmongTheModules(Packaging packaging, KafkaServer kafka) throws Exception {
        assertThat(hello(packaging, ALL, Map.of("WAYBILL_URL", "memory://")).success())
                .startsWith("Hello from");

        Launch onKafka = hello(packaging, ALL, Map.of("WAYBILL_URL", kafka.url()));
        assertThat(onKafka.success()).startsWith("Hello from");
        assertThat(onKafka.err()).contains("org.apache.kafka");
    }

    @ParameterizedTest
    @EnumSource
    void withNoUrlAndSeveralModulesItFails(Packaging packaging) throws Exception {
        assertThat(hello(packaging, ALL, Map.of()).failure()).contains("ConfigurationException", "WAYBILL_URL");
    }

    @ParameterizedTest
    @EnumSource(names = {"CLASS_PATH", "MODULE_PATH"})
    void withNoUrlAndOnlyMemoryItUsesMemoryAndSaysSo(Packaging packaging) throws Exception {
        Launch launch = hello(packaging, MEMORY_ONLY, Map.of());
        assertThat(launch.success()).startsWith("Hello from");
        assertThat(launch.err()).contains("WAYBILL_URL", "memory");
    }

    @ParameterizedTest
    @EnumSource(names = {"CLASS_PATH", "MODULE_PATH"})
    void anAbsentModuleIsNamed(Packaging packaging, KafkaServer kafka) throws Exception {
        Map<String, String> environment = Map.of("WAYBILL_URL", kafka.url());
        assertThat(hello(packaging, MEMORY_ONLY, environment).failure())
                .contains("ConfigurationException", "dev.waybill:broker-kafka");
        assertThat(hello(packaging, NO_BROKER, environment).failure())
                .contains("ConfigurationException", "dev.waybill:broker-kafka");
    }

    @Test
    void aNamedInstancePrefersItsOwnUrl() throws Exception {
        Map<String, String> environment = Map.of("WAYBILL_AUDIT_URL", "memory://", "WAYBILL_URL", "pigeon://");
        assertThat(hello(Packaging.CLASS_PATH, ALL, environment, "audit").success())
                .startsWith("Hello from audit");
        assertThat(hello(Packaging.CLASS_PATH, ALL, environment, "billing").failure())
                .contains("pigeon");
    }

    private static Predicate<String> except(String fileNames) {
        return jar -> !Path.of(jar).getFileName().toString().matches(fileNames);
    }

    private static Launch hello(
            Packaging packaging, Predicate<String> jars, Map<String, String> environment, String... args)
            throws Exception {
        String main = Hello.class.getName();
        List<String> arguments = new ArrayList<>(
                switch (packaging) {
                    case CLASS_PATH -> List.of("-cp", "target/classes" + pathSeparator + Launch.jars(jars), main);
                    case MODULE_PATH ->
                        List.of("-p", module + pathSeparator + Launch.jars(jars.and(MODULAR)), "-m", "hello/" + main);
                    case SHADED_JAR -> List.of("-jar", "target/shaded.jar");
                });
        arguments.addAll(List.of(args));
        return Launch.java(environment, arguments);
    }
}
