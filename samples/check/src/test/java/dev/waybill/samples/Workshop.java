package dev.waybill.samples;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A copy of the samples outside the checkout, and a throw-away Maven repository that they are built against. */
final class Workshop {
    private static final Path ROOT = Path.of("../..").toAbsolutePath().normalize();
    private static final String VERSION = System.getProperty("waybill.version");
    private static final List<String> MODULES = List.of(
            "messaging-bom",
            "messaging-api",
            "messaging-core",
            "integration-events",
            "messaging-jdbc",
            "messaging-spring-boot-starter",
            "broker-nats",
            "broker-redis");

    private final Path samples;
    private final Path repository;

    Workshop(Path folder) throws IOException {
        samples = folder.resolve("samples");
        repository = folder.resolve("repository");
        chain(Path.of(System.getProperty("repository")), repository, Path.of("dev/waybill"));
        install("waybill-parent", ROOT);
        for (String module : MODULES) {
            install(module, ROOT.resolve(module));
        }
        copySamples();
    }

    Path samples() {
        return samples;
    }

    void maven(String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("maven.home"), "bin", "mvn").toString(),
                "-B",
                "-ntp",
                "-Dmaven.repo.local=" + repository));
        command.addAll(List.of(arguments));
        Map<String, String> environment = Map.of(
                "JAVA_HOME", System.getProperty("java.home"), "MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");
        try (Program maven = Program.start(samples, environment, command)) {
            maven.awaitExit(0);
        }
    }

    /** Links everything in the user's repository but one path. Maven can chain repositories itself only from 3.9. */
    private static void chain(Path theirs, Path ours, Path apart) throws IOException {
        Files.createDirectories(ours);
        if (Files.isDirectory(theirs)) {
            try (Stream<Path> entries = Files.list(theirs)) {
                for (Path entry : entries.toList()) {
                    if (!entry.getFileName().equals(apart.getName(0))) {
                        Files.createSymbolicLink(ours.resolve(entry.getFileName()), entry);
                    } else if (apart.getNameCount() > 1) {
                        chain(entry, ours.resolve(entry.getFileName()), apart.subpath(1, apart.getNameCount()));
                    }
                }
            }
        }
    }

    /** Lays out what {@code mvn install} would, without building a checkout that is being built already. */
    private void install(String artifact, Path module) throws IOException {
        Path folder = Files.createDirectories(repository.resolve(Path.of("dev/waybill", artifact, VERSION)));
        String name = artifact + "-" + VERSION;
        Files.copy(module.resolve("pom.xml"), folder.resolve(name + ".pom"));
        if (Files.isDirectory(module.resolve("src"))) {
            Files.copy(module.resolve("target/" + name + ".jar"), folder.resolve(name + ".jar"));
        }
    }

    private void copySamples() throws IOException {
        Path source = ROOT.resolve("samples");
        try (Stream<Path> files = Files.walk(source)) {
            for (Path file : files.map(source::relativize).toList()) {
                if (!file.startsWith("check") && !file.toString().contains("/target")) {
                    Files.copy(source.resolve(file), samples.resolve(file));
                }
            }
        }
    }
}
