package dev.waybill.servicebus;

import static org.assertj.core.api.Assertions.assertThat;

import com.azure.core.amqp.exception.AmqpErrorCondition;
import com.azure.core.amqp.exception.AmqpException;
import com.azure.messaging.servicebus.ServiceBusErrorSource;
import com.azure.messaging.servicebus.ServiceBusException;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class FaultsTest {
    @Test
    void signatureThatTheServiceRepeatsIsInNeitherTheMessageNorACause() {
        Throwable refusal = new ServiceBusException(
                new AmqpException(
                        false, AmqpErrorCondition.UNAUTHORIZED_ACCESS, "Bad token sr=shop&sig=c2VjcmV0&se=9", null),
                ServiceBusErrorSource.SEND);

        TransportException failure = Faults.Action.send("orders").failed(refusal);

        assertThat(failure.fault()).isEqualTo(Fault.DENIED);
        assertThat(failure)
                .hasMessageContaining("Bad token")
                .hasMessageNotContaining("c2VjcmV0")
                .hasNoCause();
    }

    @Test
    void otherCausesAreKept() {
        Throwable cause = new IOException("Reset.");

        assertThat(Faults.Action.send("orders").failed(cause)).hasCause(cause);
    }
}
