package dev.waybill.spring;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes a bean's method answer an endpoint's requests, with the contract of a {@link dev.waybill.Responder}. It takes
 * the request {@code Q} or a {@code Message<Q>}, and returns the reply. It is called as a {@link SubscribeTo} method
 * is.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.ANNOTATION_TYPE})
public @interface RespondTo {
    /**
     * The endpoint's name. An {@code Endpoint} bean of that name gives its codecs and validator. With no name, it is
     * the one such bean whose requests are {@code Q}.
     */
    String value() default "";

    /** How many calls run at a time; 64 by default. */
    String concurrency() default "";

    /** A name under {@code waybill.brokers}; by default the primary broker. */
    String broker() default "";
}
