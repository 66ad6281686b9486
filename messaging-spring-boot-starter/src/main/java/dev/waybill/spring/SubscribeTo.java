package dev.waybill.spring;

import dev.waybill.SubscribeOptions;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a bean's method the handler of a subscription, with the contract of a {@link dev.waybill.MessageHandler}. It is
 * called through the bean's proxy, from when the context has started until before any bean closes.
 *
 * <p>The method is {@code void} and has one parameter: the payload {@code T}, a {@code Message<T>}, an
 * {@code IntegrationEvent<T>}, or for batches a {@code Batch<T>}, an {@code EventBatch<T>} or, with {@link #batchSize},
 * a {@code List<T>}. With no topic, pattern or event named, it reads the one {@code Topic} or {@code EventType} bean of
 * {@code T}. Text attributes take {@code ${placeholders}}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface SubscribeTo {
    /**
     * The names of the topics. A {@code Topic} bean of that name gives its keying, codec and validator, and an
     * {@code EventType} bean of {@code T} on it makes this an event handler. With neither, {@code String} is read as
     * text, {@code byte[]} as it is, and any other type with the broker's codec.
     */
    String[] value() default {};

    /** A regular expression for the topics' whole names; see {@link dev.waybill.Topics.Matching}. */
    String pattern() default "";

    /** The names of {@code EventType} beans' types, such as {@code order.placed}. {@code T} is a supertype of each. */
    String[] events() default {};

    /** Whether the group settles events of types that it has no method for, instead of dead-lettering them. */
    boolean ignoreOtherEvents() default false;

    /** Whether a topic that has no bean is created keyed. One that exists keeps the keying that it has. */
    boolean keyed() default false;

    /** The group; by default {@code spring.application.name}. */
    String group() default "";

    /** Takes this instance's own copy of the topic, in place of a group. */
    boolean broadcast() default false;

    /** How many calls run at a time; 64 by default. */
    String concurrency() default "";

    /** How many attempts a message gets; 10 by default. */
    String attempts() default "";

    /**
     * The name of a {@link SubscribeOptions} bean, which gives every option, in place of {@link #group},
     * {@link #broadcast}, {@link #concurrency} and {@link #attempts}.
     */
    String options() default "";

    /**
     * The most messages in a batch; 500 by default. With n behaviours a batch has 250 / n at most, and meters,
     * telemetry, the inbox and {@code @Transactional} each count as one.
     */
    String batchSize() default "";

    /** How long a batch waits for more, such as {@code 200ms}; 50 ms by default. */
    String batchWait() default "";

    /** A name under {@code waybill.brokers}; by default the primary broker. */
    String broker() default "";
}
