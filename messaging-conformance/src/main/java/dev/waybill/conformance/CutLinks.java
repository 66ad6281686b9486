package dev.waybill.conformance;

import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.TransportException.Fault;
import java.util.List;

/** An outage for a broker whose server cannot be killed: every call at the port fails. */
record CutLinks(List<Tap> taps) implements Server {
    @Override
    public void kill() {
        // Receivers are left to find out by polling, so that a case which waits for that knows they have failed.
        taps.forEach(tap -> tap.fail(Fault.UNAVAILABLE, call -> call.op() != Op.ATTACHED));
    }

    @Override
    public void restart() {
        taps.forEach(Tap::relent);
    }
}
