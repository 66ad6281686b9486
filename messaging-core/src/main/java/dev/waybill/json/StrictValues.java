package dev.waybill.json;

import java.time.Year;
import java.util.OptionalDouble;
import java.util.Set;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.InputCoercionException;
import tools.jackson.core.util.JsonParserDelegate;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.KeyDeserializer;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.ValueDeserializerModifier;
import tools.jackson.databind.deser.std.DelegatingDeserializer;
import tools.jackson.databind.deser.std.FromStringDeserializer;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.type.ArrayType;
import tools.jackson.databind.type.LogicalType;
import tools.jackson.databind.type.ReferenceType;

/** Refuses the coercions that Jackson has no setting for. Types that need no check are read at full speed. */
final class StrictValues extends ValueDeserializerModifier {
    private static final Set<Class<?>> MAY_OVERFLOW = Set.of(
            byte.class,
            Byte.class,
            byte[].class,
            float.class,
            Float.class,
            float[].class,
            double.class,
            Double.class,
            double[].class,
            OptionalDouble.class);

    @Override
    public ValueDeserializer<?> modifyDeserializer(
            DeserializationConfig config, BeanDescription.Supplier bean, ValueDeserializer<?> reader) {
        Class<?> type = bean.getBeanClass();
        if (namesClass(type)) {
            return new Guarded(reader, (parser, target) -> {
                throw misfit(parser, target);
            });
        }
        if (MAY_OVERFLOW.contains(type)) {
            return new Guarded(reader, (parser, target) -> new InRange(parser));
        }
        if (reader.logicalType() == LogicalType.DateTime && type != Year.class) {
            return new Guarded(reader, StrictValues::requireWrittenTime);
        }
        return reader instanceof FromStringDeserializer<?> ? new Guarded(reader, StrictValues::requireString) : reader;
    }

    @Override
    public ValueDeserializer<?> modifyArrayDeserializer(
            DeserializationConfig config, ArrayType type, BeanDescription.Supplier bean, ValueDeserializer<?> reader) {
        return modifyDeserializer(config, bean, reader);
    }

    @Override
    public ValueDeserializer<?> modifyEnumDeserializer(
            DeserializationConfig config, JavaType type, BeanDescription.Supplier bean, ValueDeserializer<?> reader) {
        return modifyDeserializer(config, bean, reader);
    }

    @Override
    public ValueDeserializer<?> modifyReferenceDeserializer(
            DeserializationConfig config,
            ReferenceType type,
            BeanDescription.Supplier bean,
            ValueDeserializer<?> reader) {
        return modifyDeserializer(config, bean, reader);
    }

    @Override
    public KeyDeserializer modifyKeyDeserializer(DeserializationConfig config, JavaType type, KeyDeserializer reader) {
        Class<?> target = type.getRawClass();
        if (!namesClass(target) && !MAY_OVERFLOW.contains(target)) {
            return reader;
        }
        return new KeyDeserializer() {
            @Override
            public Object deserializeKey(String text, DeserializationContext context) {
                if (!namesClass(target)) {
                    Object key = reader.deserializeKey(text, context);
                    if (!overflowed(text, (Number) key)) {
                        return key;
                    }
                }
                throw misfit(context.getParser(), target);
            }
        };
    }

    private static boolean namesClass(Class<?> type) {
        return type == Class.class || type == JavaType.class;
    }

    private static boolean overflowed(String text, Number key) {
        return key instanceof Byte
                ? key.intValue() < 0 && !text.contains("-")
                : Double.isInfinite(key.doubleValue()) && !text.endsWith("Infinity");
    }

    private static JsonParser requireString(JsonParser parser, Class<?> target) {
        if (!parser.hasToken(JsonToken.VALUE_STRING)) {
            throw misfit(parser, target);
        }
        return parser;
    }

    /** A count since the epoch does not say its unit, whether or not it is in quotation marks. */
    private static JsonParser requireWrittenTime(JsonParser parser, Class<?> target) {
        String text = requireString(parser, target).getString().strip();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (!Character.isDigit(c) && c != '.' && (i > 0 || c != '-')) {
                return parser;
            }
        }
        throw misfit(parser, target);
    }

    private static MismatchedInputException misfit(JsonParser parser, Class<?> target) {
        return MismatchedInputException.from(parser, target, "The value does not fit " + target.getName());
    }

    /** Looks at a value before it is read, and gives the parser to read it with. */
    private interface Guard {
        JsonParser check(JsonParser parser, Class<?> target);
    }

    private static final class Guarded extends DelegatingDeserializer {
        private final Guard guard;

        Guarded(ValueDeserializer<?> reader, Guard guard) {
            super(reader);
            this.guard = guard;
        }

        @Override
        protected ValueDeserializer<?> newDelegatingInstance(ValueDeserializer<?> reader) {
            return new Guarded(reader, guard);
        }

        @Override
        public Object deserialize(JsonParser parser, DeserializationContext context) {
            return super.deserialize(guard.check(parser, handledType()), context);
        }
    }

    /** Jackson itself wraps 128 to 255 round to a negative byte, and turns a huge number into infinity. */
    private static final class InRange extends JsonParserDelegate {

        InRange(JsonParser parser) {
            super(parser);
        }

        @Override
        public byte getByteValue() {
            int value = getIntValue();
            require(value == (byte) value, byte.class);
            return (byte) value;
        }

        @Override
        public float getFloatValue() {
            float value = super.getFloatValue();
            require(Float.isFinite(value), float.class);
            return value;
        }

        @Override
        public double getDoubleValue() {
            double value = super.getDoubleValue();
            require(Double.isFinite(value), double.class);
            return value;
        }

        private void require(boolean inRange, Class<?> target) {
            if (!inRange) {
                throw new InputCoercionException(this, "Out of range", currentToken(), target);
            }
        }
    }
}
