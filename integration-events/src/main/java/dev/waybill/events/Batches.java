package dev.waybill.events;

import static java.util.Objects.requireNonNull;

import dev.waybill.Batch;
import dev.waybill.BatchHandler;
import dev.waybill.Message;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Deals a batch of messages out to the handlers of their types, in as few calls as each key's order allows. */
final class Batches implements BatchHandler<byte[]> {
    private final TopicRouter router;
    private final Map<String, EventBatchHandler<Object>> handlers;

    /** Takes the handlers by the names of their types. */
    Batches(TopicRouter router, Map<String, EventBatchHandler<Object>> handlers) {
        this.router = router;
        this.handlers = handlers;
    }

    /**
     * A rejection is thrown before any handler runs, and the engine halves the batch until the culprit is alone.
     * Handling its neighbours first would lose their work to a behaviour that rolls back on failure.
     */
    @Override
    public void handle(Batch<byte[]> batch) throws Exception {
        for (Call call : deal(batch)) {
            call.handler.handle(call);
        }
    }

    private List<Call> deal(Batch<byte[]> batch) throws InterruptedException {
        List<Call> calls = new ArrayList<>();
        Map<String, Integer> lastCallOfKey = new HashMap<>();
        for (Message<byte[]> message : batch) {
            ReceivedEvent<Object> event = router.read(message);
            if (event == null) {
                continue;
            }
            EventBatchHandler<Object> handler = requireNonNull(handlers.get(event.type()));
            Optional<String> key = message.key();
            int index = key.map(lastCallOfKey::get).orElse(0);
            while (index < calls.size() && !calls.get(index).handler.equals(handler)) {
                index++;
            }
            if (index == calls.size()) {
                calls.add(new Call(handler, batch, calls, index));
            }
            calls.get(index).events.add(event);
            if (key.isPresent()) {
                lastCallOfKey.put(key.get(), index);
            }
        }
        return calls;
    }

    /** One handler's share of a batch. */
    private static final class Call implements EventBatch<Object> {
        private final List<ReceivedEvent<Object>> events = new ArrayList<>();
        private final EventBatchHandler<Object> handler;
        private final Batch<?> whole;
        private final List<Call> calls;
        private final int index;
        private volatile boolean earlierMarked;

        Call(EventBatchHandler<Object> handler, Batch<?> whole, List<Call> calls, int index) {
            this.handler = handler;
            this.whole = whole;
            this.calls = calls;
            this.index = index;
        }

        @Override
        public List<IntegrationEvent<Object>> events() {
            return Collections.unmodifiableList(events);
        }

        @Override
        public List<Message<Object>> messages() {
            return Collections.unmodifiableList(events);
        }

        /**
         * The earlier calls' events are marked too, or a failure would repeat them after a later event of their key.
         * Only a handler's own mark says that a failure rolls nothing back, so they are not marked before.
         */
        @Override
        public void markDone(Message<?> event) {
            if (!earlierMarked) {
                for (Call earlier : calls.subList(0, index)) {
                    earlier.events.forEach(done -> whole.markDone(done.message()));
                }
                earlierMarked = true;
            }
            whole.markDone(ReceivedEvent.carrier(event));
        }
    }
}
