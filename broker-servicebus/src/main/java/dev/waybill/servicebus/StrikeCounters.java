package dev.waybill.servicebus;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.azure.core.exception.ResourceExistsException;
import com.azure.core.exception.ResourceNotFoundException;
import com.azure.messaging.servicebus.ServiceBusReceiverAsyncClient;
import dev.waybill.spi.Deadline;
import dev.waybill.spi.Strikes;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.time.Duration;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import reactor.core.publisher.Mono;

/**
 * Keeps each counter as the state of a session, in a queue that holds no messages. That is part of the stored format.
 * Where that queue is missing and may not be created, every counter stays at 0.
 */
final class StrikeCounters implements Strikes {
    static final Source QUEUE = Source.queue("waybill.strikes");

    private static final Logger LOG = LoggerFactory.getLogger(StrikeCounters.class);
    private static final Duration NEXT_TRY = Duration.ofMinutes(10);

    private final Namespace namespace;
    private final Sessions sessions;
    private volatile Deadline unusableUntil = Deadline.after(Duration.ZERO);
    private volatile boolean declared;

    StrikeCounters(Namespace namespace, Sessions sessions) {
        this.namespace = namespace;
        this.sessions = sessions;
    }

    @Override
    public int strikes(String name) {
        return visit(name, StrikeCounters::read);
    }

    @Override
    public void addStrike(String name) {
        visit(
                name,
                session -> read(session)
                        .flatMap(count -> session.setSessionState(
                                        Integer.toString(count + 1).getBytes(UTF_8))
                                .thenReturn(count + 1)));
    }

    @Override
    public void clearStrikes(String name) {
        visit(name, session -> session.setSessionState(null).thenReturn(0));
    }

    private static Mono<Integer> read(ServiceBusReceiverAsyncClient session) {
        return Sessions.state(session).map(state -> state.matches("[0-9]{1,9}") ? Integer.parseInt(state) : 0);
    }

    private int visit(String name, Function<ServiceBusReceiverAsyncClient, Mono<Integer>> work) {
        if (!unusableUntil.hasPassed()) {
            return 0;
        }
        Mono<Integer> visit = sessions.visit(QUEUE, name, work)
                .repeatWhenEmpty(misses -> misses.delayElements(Duration.ofMillis(200)));
        try {
            return namespace.get(
                    Faults.Action.listen(QUEUE),
                    visit.onErrorResume(
                            failure -> Faults.classify(failure) == Fault.MISSING
                                    && namespace.settings().given().provision(),
                            absent -> create().then(visit)));
        } catch (TransportException e) {
            if (e.fault() == Fault.UNAVAILABLE) {
                throw e;
            }
            unusableUntil = Deadline.after(NEXT_TRY);
            LOG.warn("A message that keeps killing its process cannot be told from its neighbours. {}", e.getMessage());
            return 0;
        }
    }

    /** Creates the queue ahead, for instances that will not be allowed to. It blocks, and a refusal is no failure. */
    void declare() {
        if (!declared) {
            namespace.await(
                    Faults.Action.manage("find " + QUEUE),
                    namespace
                            .management()
                            .getQueue(QUEUE.entity())
                            .then()
                            .onErrorResume(ResourceNotFoundException.class, absent -> create())
                            .onErrorComplete(failure -> Faults.classify(failure) != Fault.UNAVAILABLE));
            declared = true;
        }
    }

    private Mono<Void> create() {
        return namespace
                .management()
                .createQueue(QUEUE.entity(), Blueprints.strikes())
                .then()
                .onErrorComplete(ResourceExistsException.class)
                .onErrorMap(Faults.Action.manage("create " + QUEUE)::failed);
    }
}
