package dev.waybill.spring.handlers;

import dev.waybill.ConfigurationException;
import dev.waybill.Topic;
import dev.waybill.TypeToken;
import org.springframework.core.ResolvableType;
import org.springframework.util.ClassUtils;

/** The payload type that a method's signature states. */
record PayloadType(ResolvableType type) {
    static PayloadType of(Topic<?> topic) {
        return new PayloadType(ResolvableType.forType(topic.type().type()));
    }

    /** Whether the other's values are values of this type. */
    boolean accepts(PayloadType other) {
        return type.isAssignableFrom(other.type);
    }

    boolean isExactly(PayloadType other) {
        return erasure() == other.erasure() && accepts(other);
    }

    boolean isBytes() {
        return erasure() == byte[].class;
    }

    Class<?> erasure() {
        return ClassUtils.resolvePrimitiveIfNecessary(type.toClass());
    }

    /** The type to decode to, for a topic or an endpoint that has no bean. */
    TypeToken<?> token() {
        if (erasure() == Object.class) {
            throw new ConfigurationException(
                    "Its signature does not say what to decode. Use the payload's own type, or declare a bean for what it reads.");
        }
        return TypeToken.of(type.hasGenerics() ? type.getType() : erasure());
    }

    Topic<?> topic(String name) {
        if (isBytes()) {
            return Topic.bytes(name);
        }
        return erasure() == String.class ? Topic.text(name) : Topic.of(name, token());
    }

    @Override
    public String toString() {
        return type.toString();
    }
}
