package dev.waybill.servicebus;

import dev.waybill.servicebus.Faults.Action;
import dev.waybill.spi.Destination.Kind;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Sender;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/**
 * Sends to one entity. Overlapping sends may be stored out of order, so each partition has a lane with one batch in
 * flight. That also gives a batch a single session id, as partitioned entities demand.
 */
final class BatchSender implements Sender {
    private static final int NO_KEY = -1;
    private static final int UNORDERED_BATCHES = 4;

    private final Namespace namespace;
    private final Kind kind;
    private final Lane.Route route;
    private final Consumer<BatchSender> onClose;
    private final Map<Integer, Lane> lanes = new ConcurrentHashMap<>();
    private volatile boolean closed;

    BatchSender(Namespace namespace, Kind kind, String entity, Audience audience, Consumer<BatchSender> onClose) {
        this.namespace = namespace;
        this.kind = kind;
        this.onClose = onClose;
        this.route = new Lane.Route(
                namespace.sender(entity),
                Action.send(entity),
                audience,
                namespace.settings().given().sendTimeout(),
                kind == Kind.REPLIES);
    }

    @Override
    public void send(Parcel parcel) {
        Lane lane = lanes.computeIfAbsent(parcel.key() == null ? NO_KEY : parcel.partition(), this::lane);
        lane.add(parcel);
        if (closed) {
            lane.close();
        }
    }

    private Lane lane(int partition) {
        if (partition != NO_KEY) {
            return new Lane(route, kind == Kind.TOPIC ? MessageFormat.PARTITION_SESSION + partition : null, 1);
        }
        return new Lane(route, null, kind == Kind.DEAD_LETTERS ? 1 : UNORDERED_BATCHES);
    }

    @Override
    public boolean isBroken() {
        return closed;
    }

    @Override
    public void close() {
        closed = true;
        lanes.values().forEach(Lane::close);
        namespace.release(route.client());
        onClose.accept(this);
    }
}
