package dev.waybill.memory.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import dev.waybill.BrokerBuilder;
import dev.waybill.conformance.BrokerConformance;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Events;

/** Runs cases of the kit on transports that are broken on purpose. */
@Execution(ExecutionMode.CONCURRENT)
class KitCanFailTest {
    private static final String FLAW = "flaw";

    @ParameterizedTest(name = "{0} fails {1}")
    @CsvSource(delimiter = ';', textBlock = """
        EARLY_ACK;         unfinishedMessageOutlivesACrashThoughLaterOnesWereSettled;  lost: stuck#0
        EARLY_ACK;         closeSettlesWhatFinishedAndHandsBackTheRest;                lost: k
        CUMULATIVE_ACK;    unfinishedMessageOutlivesACrashThoughLaterOnesWereSettled;  lost: stuck#0
        FORGOTTEN_ACK;     groupStartsAtTheOldestAndARestartReplaysNothing;            repeated: k
        REORDERING;        keyKeepsItsOrderAcrossPublishers;                           out of order: k
        DROPPED_SEND;      confirmedPublishesOutliveTheirPublisher;                    lost: k
        DROPPED_LETTER;    deadLetterKeepsTheOriginalAndTheCause;                      Expected size: 1 but was: 0
        NO_DRAINING;       newcomerGetsNoKeyWhoseHandlerIsStillRunning;                repeated: k|overlap: k|cut off by the handover
        UNSHARED_GROUP;    instancesShareAKeyedTopic;                                  repeated: k
        IGNORED_PAUSE;     subscriptionHoldsABoundedNumberOfMessages;                  messages held
        IGNORED_PAUSE;     subscriptionHoldsABoundedNumberOfBytes;                     bytes held
        LATE_START;        groupStartsAtTheOldestAndARestartReplaysNothing;            lost: first#0
        FORGOTTEN_KEYING;  disagreementAboutKeyingIsAnError;                           to raise a throwable
        CRAMPED_LETTERS;   messageAtTheSizeLimitIsDeliveredDeadLetteredAndReplayed;    dead letters written
        FORGOTTEN_STRIKES; messageThatKeepsKillingItsProcessIsDeadLetteredWithoutItsNeighbours; deaths
        DOUBLE_REPORT;     receiptsDescribeTheMessagesInOrder;                         reported twice
        EARLY_ACK;         delayOutlivesEveryInstance;                                 payloads delivered|tries to pass
        EARLY_ACK;         leavingAPullEarlyHandsBackTheLastMessageAndTheRest;         what the pulls finished
        REORDERING;        badMessageIsIsolatedAndKeysKeepTheirOrder;                  out of order: k
        DROPPED_REDELIVERY; attemptCountOutlivesARestart;                              messages delivered
        IGNORED_DUE;       delayedMessagesArriveIntactAndNeverEarly;                   the arrival of
        UNSEEN_DELAYS;     delayOutlivesEveryInstance;                                 tries to pass the message on
        BLUNT_SEEK;        stoppedGroupMovesToEitherEndOrToATime;                      from the end
        UNSEEN_MEMBERS;    runningOrAbsentGroupCannotBeMoved;                          a running group's state
        IGNORED_DELETE;    deletedGroupLosesItsPlaceAndItsDeadLettersOnThatTopicAlone; Expecting empty
        HALF_COMMIT;       outputIsStoredOnceThroughFailuresAndACrash;                 repeated: k
        """)
    void flawIsCaught(Flaw flaw, String testCase, String reason) {
        Method method = Stream.of(BrokenBroker.class.getMethods())
                .filter(candidate -> candidate.getName().equals(testCase))
                .findFirst()
                .orElseThrow();

        Events failed = EngineTestKit.engine("junit-jupiter")
                .configurationParameter(FLAW, flaw.name())
                .selectors(selectMethod(BrokenBroker.class, method))
                .execute()
                .testEvents()
                .failed();

        assertThat(failed.stream()
                        .flatMap(event -> event.getRequiredPayload(TestExecutionResult.class).getThrowable().stream()))
                .singleElement()
                .satisfies(failure -> assertThat(failure.getMessage()).containsPattern(reason));
    }

    /** Runs only with a flaw, so a tool that runs every class it finds passes over it. */
    static class BrokenBroker extends BrokerConformance {
        private final DeliveryCounts counts = new DeliveryCounts(false);
        private Flaw flaw;

        @RegisterExtension
        final BeforeEachCallback chooseFlaw = context ->
                flaw = context.getConfigurationParameter(FLAW, Flaw::valueOf).orElseGet(Assumptions::abort);

        @Override
        protected String url() {
            return "memory://broken";
        }

        @Override
        protected BrokerBuilder builder() {
            return super.builder()
                    .decorateTransport(real ->
                            new FlawedTransport(flaw == Flaw.FORGOTTEN_STRIKES ? counts.around(real) : real, flaw));
        }

        /** A loss shows only as a wait that runs out. */
        @Override
        protected Duration patience() {
            return Duration.ofSeconds(6);
        }
    }
}
