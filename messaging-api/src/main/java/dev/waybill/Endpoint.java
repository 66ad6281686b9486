package dev.waybill;

/**
 * Describes where requests go and what comes back. Requests travel apart from topics, so an endpoint and a topic may
 * share a name.
 *
 * @param <Q> the request type
 * @param <R> the reply type
 */
public sealed interface Endpoint<Q, R> permits EndpointValue {

    /** An endpoint that uses the broker's codec. Its name follows the rules for a topic's. */
    static <Q, R> Endpoint<Q, R> of(String name, Class<Q> request, Class<R> reply) {
        return of(name, TypeToken.of(request), TypeToken.of(reply));
    }

    /** An endpoint with generic types. */
    static <Q, R> Endpoint<Q, R> of(String name, TypeToken<Q> request, TypeToken<R> reply) {
        Rules.name("endpoint", name);
        return new EndpointValue<>(Topic.of(name, request), Topic.of(name, reply));
    }

    /** Uses these codecs instead of the broker's. */
    default Endpoint<Q, R> codecs(Codec<Q> request, Codec<R> reply) {
        return new EndpointValue<>(requests().codec(request), replies().codec(reply));
    }

    /** Checks each request, in the caller and again in the responder. */
    default Endpoint<Q, R> validatedBy(Validator<? super Q> validator) {
        return new EndpointValue<>(requests().validatedBy(validator), replies());
    }

    /** The name. */
    default String name() {
        return requests().name();
    }

    /** The type, codec and validator of requests. Publishing to it sends no request. */
    Topic<Q> requests();

    /** The type and codec of replies. */
    Topic<R> replies();
}
