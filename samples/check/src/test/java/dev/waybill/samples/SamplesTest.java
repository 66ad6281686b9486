package dev.waybill.samples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.waybill.testservers.DatabaseServer;
import dev.waybill.testservers.Ports;
import dev.waybill.testservers.TestServer;
import dev.waybill.testservers.TestServer.Tuning;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Builds the samples once, and runs the same three jars on each broker, as their README says to. */
class SamplesTest {
    private static final HttpClient HTTP = HttpClient.newHttpClient();

    private static Workshop workshop;
    private static DatabaseServer postgres;

    @BeforeAll
    static void build(@TempDir Path folder) throws Exception {
        workshop = new Workshop(folder);
        CompletableFuture<DatabaseServer> starting = CompletableFuture.supplyAsync(DatabaseServer::postgres);
        try {
            workshop.maven("package");
            workshop.maven("-f", "broker", "package", "-Dbroker=redis");
        } finally {
            postgres = starting.join();
        }
    }

    @AfterAll
    static void stopDatabase() {
        if (postgres != null) {
            postgres.close();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"nats", "redis"})
    void ordersAreInvoicedAndCounted(String broker) throws Exception {
        int port = Ports.free();
        String site = "http://" + Ports.HOST + ":" + port;
        try (TestServer server = TestServer.start(broker, Tuning.QUICK_START);
                Program orders = boot("orders", broker, server.url(), "--server.port=" + port);
                Program billing = boot("billing", broker, server.url());
                Program stock = java(
                        server.url(),
                        "-cp",
                        "stock/target/stock.jar:broker/target/" + broker + "/*",
                        "com.example.stock.Stock")) {
            stock.awaitOutput("Counting orders");
            billing.awaitOutput("Started BillingApplication");
            orders.awaitOutput("Started OrdersApplication");
            await().atMost(Duration.ofMinutes(1))
                    .until(() -> get(site + "/actuator/health/readiness").contains("\"UP\""));

            assertThat(place(site, 2)).isEqualTo(200);
            assertThat(place(site, 0)).isEqualTo(400);
            assertThat(place(site, 3)).isEqualTo(200);

            await().atMost(Duration.ofMinutes(2))
                    .untilAsserted(() -> assertThat(get(site + "/orders"))
                            .containsSubsequence("\"quantity\":2,\"invoice\":1}", "\"quantity\":3,\"invoice\":2}"));
            stock.awaitOutput("5 of tea ordered so far");

            for (Program service : List.of(orders, billing, stock)) {
                service.terminate();
                assertThat(service.output()).doesNotContain("ERROR", "Exception");
            }
        }
    }

    @Test
    void aUrlWithoutItsModuleIsExplainedWithoutItsPassword() throws Exception {
        try (Program billing = boot("billing", "nats", "redis://:hunter2@" + Ports.HOST + ":" + Ports.free())) {
            billing.awaitExit(1);
            assertThat(billing.output())
                    .contains("APPLICATION FAILED TO START", "dev.waybill:broker-redis")
                    .doesNotContain("hunter2", "\tat ");
        }
    }

    private static Program boot(String service, String broker, String url, String... more) throws IOException {
        Stream<String> arguments = Stream.of(
                "-Dloader.path=broker/target/" + broker,
                "-jar",
                service + "/target/" + service + ".jar",
                "--spring.datasource.url=" + postgres.createDatabase());
        return java(url, Stream.concat(arguments, Stream.of(more)).toArray(String[]::new));
    }

    private static Program java(String url, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC"));
        command.addAll(List.of(arguments));
        return Program.start(workshop.samples(), Map.of("WAYBILL_URL", url), command);
    }

    private static int place(String site, int quantity) throws Exception {
        HttpRequest request = HttpRequest.newBuilder(URI.create(site + "/orders"))
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.ofString("{\"sku\":\"tea\",\"quantity\":" + quantity + "}"))
                .build();
        return HTTP.send(request, HttpResponse.BodyHandlers.discarding()).statusCode();
    }

    private static String get(String url) throws Exception {
        return HTTP.send(HttpRequest.newBuilder(URI.create(url)).build(), HttpResponse.BodyHandlers.ofString())
                .body();
    }
}
