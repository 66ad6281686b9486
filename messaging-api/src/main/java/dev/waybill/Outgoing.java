package dev.waybill;

import org.jspecify.annotations.Nullable;

/**
 * A message on its way through the {@linkplain EgressBehavior egress behaviours}.
 *
 * @param kind what it is
 * @param topic the name of the topic or endpoint
 * @param payload the payload; for a failed responder's reply, the error's text; null for a tombstone
 * @param options its options, in which the id, key and correlation are already filled in
 * @param encodedOnly whether the chain ends before the broker, as for an outbox or a transaction
 */
public record Outgoing(Kind kind, String topic, @Nullable Object payload, PublishOptions options, boolean encodedOnly) {

    /** What is being sent. */
    public enum Kind {
        /** A message for a topic. */
        PUBLISH,
        /** A request for an endpoint. */
        REQUEST,
        /** A responder's answer. */
        REPLY
    }

    /** The message's id. */
    public String id() {
        return options.id().orElseThrow();
    }

    /** The same message with one more header. */
    public Outgoing withHeader(String name, String value) {
        return withOptions(options.header(name, value));
    }

    /** The same message with other options, derived from {@link #options()}. */
    public Outgoing withOptions(PublishOptions other) {
        return new Outgoing(kind, topic, payload, other, encodedOnly);
    }

    /** The same message with another payload of the topic's type, which is not validated again. */
    public Outgoing withPayload(Object other) {
        return new Outgoing(kind, topic, other, options, encodedOnly);
    }

    /** Leaves out the payload and the headers, which may be confidential. */
    @Override
    public String toString() {
        return kind + " to " + topic;
    }
}
