package dev.waybill;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A payload type with its type arguments: {@code new TypeToken<List<Order>>() {}}.
 *
 * @param <T> the type
 */
public class TypeToken<T> {
    private final Type type;

    /** Captures the type argument of an anonymous subclass. */
    protected TypeToken() {
        if (!(getClass().getGenericSuperclass() instanceof ParameterizedType token) || hasVariable(token)) {
            throw new ConfigurationException(
                    "A TypeToken needs a type that is known in full, with no type variable in it, as in"
                            + " new TypeToken<List<Order>>() {}.");
        }
        this.type = token.getActualTypeArguments()[0];
    }

    private TypeToken(Type type) {
        this.type = requireNonNull(type, "type");
    }

    /** The token of a class. */
    public static <T> TypeToken<T> of(Class<T> type) {
        return new TypeToken<>(type);
    }

    /** The token of a type that was found by reflection. */
    public static TypeToken<?> of(Type type) {
        return new TypeToken<>(type);
    }

    /** The type. */
    public final Type type() {
        return type;
    }

    private static boolean hasVariable(Type type) {
        if (type instanceof ParameterizedType generic) {
            return Stream.of(generic.getActualTypeArguments()).anyMatch(TypeToken::hasVariable);
        }
        if (type instanceof GenericArrayType array) {
            return hasVariable(array.getGenericComponentType());
        }
        if (type instanceof WildcardType wildcard) {
            return hasVariable(wildcard.getUpperBounds()[0]);
        }
        return type instanceof TypeVariable<?>;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof TypeToken<?> token && type.equals(token.type);
    }

    @Override
    public final int hashCode() {
        return type.hashCode();
    }

    @Override
    public final String toString() {
        return type.getTypeName();
    }
}
