package dev.waybill.conformance;

import dev.waybill.BrokerBuilder;
import dev.waybill.Capability;
import dev.waybill.MessageBroker;
import dev.waybill.MessagingNotSupportedException;
import dev.waybill.spi.Receiver;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.ResourceLockTarget;

/**
 * Checks that a broker keeps Waybill's promises. Extend it in an adapter's tests and supply a URL.
 *
 * <p>Every case makes topics and groups with fresh names and leaves them behind, so use a throwaway broker. Where the
 * broker lacks a {@link Capability}, its case checks the refusal. Where it declines another optional feature with
 * {@link MessagingNotSupportedException}, that feature's case is aborted.
 *
 * <p>The cases mostly wait, and the longest start first. With JUnit's parallel execution enabled they run side by side,
 * except those that kill the server, which run last and alone.
 */
@Execution(ExecutionMode.CONCURRENT)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
@ResourceLock(value = OutageCases.SERVER, mode = ResourceAccessMode.READ, target = ResourceLockTarget.CHILDREN)
public abstract class BrokerConformance
        implements PublishCases,
                FailedPublishCases,
                KeepingCases,
                GroupCases,
                SettlingCases,
                OrderCases,
                CrashCases,
                RetryCases,
                DeadLetterCases,
                ReplayCases,
                OutageCases,
                ClosingCases,
                BoundedMemoryCases,
                FidelityCases,
                MessageCases,
                ForeignMessageCases,
                TopologyCases,
                ControlCases,
                RequestCases,
                DelayCases,
                DurableRetryCases,
                ExpiryCases,
                CircuitCases,
                BatchCases,
                PullCases,
                SeveralTopicsCases,
                DeduplicationCases,
                AdminCases,
                SeekCases,
                TransactionCases,
                BodyCases {

    @RegisterExtension
    static final RigExtension RIGS = new RigExtension();

    /** For subclasses. */
    protected BrokerConformance() {}

    /**
     * The running broker. Every connection to this URL must reach the same one. One case outwaits the
     * {@linkplain Receiver#lease lease}, so set a short one.
     */
    protected abstract String url();

    /** A way to kill and restart the server. Without one, outages are injected at the transport port. */
    protected Optional<Server> server() {
        return Optional.empty();
    }

    /** How long a case waits for something that must happen. Only a failing case waits that long. */
    protected Duration patience() {
        return Duration.ofSeconds(60);
    }

    /** Starts each connection, for a broker that needs more than a URL. */
    protected BrokerBuilder builder() {
        return MessageBroker.builder().url(url());
    }
}
