package dev.waybill.conformance;

import dev.waybill.spi.TransportException.Fault;
import java.util.List;

/** An outage for a broker whose server cannot be killed: every call at the port fails. */
record CutLinks(List<Tap> taps) implements Server {
    @Override
    public void kill() {
        taps.forEach(tap -> tap.fail(Fault.UNAVAILABLE, call -> true));
    }

    @Override
    public void restart() {
        taps.forEach(Tap::relent);
    }
}
