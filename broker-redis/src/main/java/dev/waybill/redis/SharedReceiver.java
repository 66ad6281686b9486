package dev.waybill.redis;

import dev.waybill.spi.Deadline;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.TransportException;
import dev.waybill.spi.TransportException.Fault;
import io.lettuce.core.protocol.CommandType;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Competes with its group's other members for one stream, and adopts what those who have gone left pending. */
final class SharedReceiver extends GroupReceiver {
    /** A lease is trusted for less than its length, since two clocks measure it. */
    private static final int TRUSTED_PERCENT = 90;

    private final boolean deleting;
    private int demand = Integer.MAX_VALUE;
    private volatile Deadline trusted = Deadline.after(Duration.ZERO);

    SharedReceiver(Setup setup, String group) {
        super(setup, group);
        deleting = setup.spec().topic().kind() == Kind.DEAD_LETTERS;
        lanes.put(0, new Lane(0, topic.streams().get(0)));
    }

    @Override
    void keepHouse(boolean first) {
        Deadline renewed = Deadline.after(LEASE).share(TRUSTED_PERCENT);
        boolean joined = renewMembership(LEASE, List.of()).get(0).number() == 1;
        if (joined && !first) {
            throw new TransportException(
                    Fault.UNAVAILABLE,
                    "This instance's lease on " + topic + " ran out, so others may have its messages.");
        }
        trusted = renewed;
        super.keepHouse(first);
        lanes.values().forEach(lane -> lane.recovering = true);
        if (first) {
            ownership.assigned(Set.of(0));
        }
    }

    @Override
    void recover(Lane lane) {
        int count = portion(1);
        Reply taken =
                await(Script.ADOPT.run(link, List.of(members, lane.stream), group, name, count, LEASE.toMillis()));
        owe(lane, taken);
        lane.recovering = taken.size() == count;
    }

    @Override
    Supplier<List<Lane>> vet(List<Lane> read) {
        return () -> read;
    }

    @Override
    boolean hasRoomFor(int entries) {
        return entries <= demand;
    }

    /** It needs no fence: the work is done whoever holds the message now, and there is no order to keep. */
    @Override
    CompletableFuture<Reply> acknowledge(Lane lane, List<String> ids) {
        return deleting
                ? Script.DISCARD.run(link, List.of(lane.stream), group, ids)
                : link.call(CommandType.XACK, lane.stream, group, ids);
    }

    @Override
    int portion(int streams) {
        return Math.min(demand, super.portion(streams));
    }

    @Override
    public boolean isShared() {
        return true;
    }

    @Override
    public void demand(int messages) {
        demand = Math.max(1, messages);
    }

    @Override
    public boolean isAttached() {
        return super.isAttached() && !trusted.hasPassed();
    }
}
