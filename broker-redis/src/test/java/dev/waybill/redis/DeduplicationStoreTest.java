package dev.waybill.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.waybill.BrokerUnavailableException;
import dev.waybill.ConfigurationException;
import dev.waybill.Deduplication;
import dev.waybill.DeduplicationStore;
import dev.waybill.DeduplicationStore.Claim;
import dev.waybill.DeduplicationStore.Granted;
import dev.waybill.DeduplicationStore.Refused;
import dev.waybill.MessageBroker;
import dev.waybill.PublishOptions;
import dev.waybill.Topic;
import dev.waybill.testservers.RedisServer;
import io.lettuce.core.RedisClient;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DeduplicationStoreTest extends OneServer {
    private static final Duration DAY = Duration.ofDays(1);

    private final RedisClient client = closing(RedisClient.create(server.url()));
    private final RedisDeduplicationStore one = closing(RedisDeduplicationStore.over(client, DAY));
    private final RedisDeduplicationStore other = closing(RedisDeduplicationStore.over(client, DAY));
    private final String key = "waybill:dedup:" + name;

    @Test
    void oneOfManyRivalsGetsTheClaim() throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(8);
        closing(threads::shutdown);
        List<Callable<Claim>> rivals = new ArrayList<>();
        for (int i = 0; i < 20; i++) {
            rivals.addAll(List.of(() -> one.claim(name), () -> other.claim(name)));
        }
        List<Claim> claims = new ArrayList<>();
        for (Future<Claim> claim : threads.invokeAll(rivals)) {
            claims.add(claim.get());
        }

        assertThat(claims)
                .filteredOn(claim -> claim != Refused.RUNNING)
                .singleElement()
                .isInstanceOf(Granted.class);
    }

    @Test
    void releaseLetsAnotherRunAndARecordDoesNot() throws Exception {
        ((Granted) one.claim(name)).release();
        ((Granted) other.claim(name)).record();

        assertThat(one.claim(name)).isEqualTo(Refused.DONE);
        assertThat(redis.get(key)).isEqualTo("done");
        assertThat(redis.pttl(key)).isBetween(DAY.minus(PATIENCE).toMillis(), DAY.toMillis());
    }

    @Test
    void claimIsRenewedUntilItsProcessDiesAndThenLapses() throws Exception {
        RedisDeduplicationStore doomed =
                closing(new RedisDeduplicationStore(client, DAY, Duration.ofSeconds(2), () -> {}));
        assertThat(doomed.claim(name)).isInstanceOf(Granted.class);
        long firstEnd = redis.pexpiretime(key);
        eventually(() -> assertThat(redis.pexpiretime(key)).isGreaterThan(firstEnd));
        assertThat(other.claim(name)).isEqualTo(Refused.RUNNING);

        doomed.close();

        eventually(() -> assertThat(other.claim(name)).isInstanceOf(Granted.class));
        assertThatThrownBy(() -> doomed.claim(name)).isInstanceOf(BrokerUnavailableException.class);
    }

    @Test
    void lapsedOwnerCannotReleaseItsSuccessorsClaim() throws Exception {
        Granted lapsed = (Granted) one.claim(name);
        redis.del(key);
        assertThat(other.claim(name)).isInstanceOf(Granted.class);

        lapsed.release();

        assertThat(one.claim(name)).isEqualTo(Refused.RUNNING);
    }

    @Test
    void storeFromAUrlServesABroker() {
        DeduplicationStore store = closing(RedisDeduplicationStore.connect(server.url(), DAY));
        MessageBroker broker = connect(server.url(), builder -> builder.ingress(Deduplication.over(store)));
        Topic<String> topic = Topic.text(name).keyedBy(text -> "k");
        List<String> handled = new CopyOnWriteArrayList<>();
        broker.subscribe(topic, "g", message -> handled.add(message.payload()));

        List.of("a", "a", "b")
                .forEach(id ->
                        broker.publish(topic, id, PublishOptions.defaults().id(id)));

        eventually(() -> assertThat(handled).containsExactly("a", "b"));
    }

    @ParameterizedTest
    @EnumSource(names = {"STANDALONE", "CLUSTER"})
    void claimsAreRefusedAndNotKeptWhileANodeIsAway(RedisServer.Shape shape) throws Exception {
        try (RedisServer own = RedisServer.start(shape, "cluster-replica-no-failover yes");
                RedisDeduplicationStore store = RedisDeduplicationStore.connect(own.url(), DAY)) {
            List<String> keys = List.of("a", "b", "c", "d", "e", "f", "g", "h");
            for (String each : keys) {
                ((Granted) store.claim(each)).release();
            }

            own.kill(own.plainPorts().get(0));

            eventually(() -> {
                List<Throwable> failures = new ArrayList<>();
                keys.forEach(each -> failures.add(catchThrowable(() -> store.claim(each))));
                assertThat(failures)
                        .filteredOn(failure -> failure != null)
                        .isNotEmpty()
                        .allMatch(BrokerUnavailableException.class::isInstance)
                        .noneMatch(failure -> failure.getCause() instanceof TimeoutException);
            });
        }
    }

    @Test
    void wrongSettingsAreNamed() {
        assertThatThrownBy(() -> RedisDeduplicationStore.connect("memory://", DAY))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("redis://");
        assertThatThrownBy(() -> RedisDeduplicationStore.over(client, Duration.ZERO))
                .isInstanceOf(ConfigurationException.class)
                .hasMessageContaining("retention");
    }
}
