package dev.waybill.spring.handlers;

import static java.util.stream.Collectors.joining;

import dev.waybill.ConfigurationException;
import dev.waybill.MessagingNotSupportedException;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Type;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.BeansException;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.AnnotationTransactionAttributeSource;
import org.springframework.util.ReflectionUtils;

/** An annotated method, and the way to call it through its bean's proxy. */
final class HandlerMethod {
    private final String beanName;
    private final Class<?> beanType;
    private final Method method;
    private final MethodHandle handle;

    /** Takes the method as the bean's own class has it, and refuses one that cannot be a handler. */
    HandlerMethod(String beanName, Object bean, Class<?> beanType, Method method) {
        this.beanName = beanName;
        this.beanType = beanType;
        this.method = method;
        if (method.getParameterCount() != 1) {
            throw new ConfigurationException("It must have one parameter: the payload, or a Message of it.");
        }
        if (Modifier.isStatic(method.getModifiers())) {
            throw new ConfigurationException("It is static, so no proxy could apply. Make it an instance method.");
        }
        if (Modifier.isFinal(method.getModifiers()) && AopUtils.isCglibProxy(bean)) {
            throw new ConfigurationException(
                    "It is final, so its proxy cannot pass calls on to the bean. Remove final.");
        }
        if (AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(beanType, Async.class)) {
            throw new ConfigurationException(
                    "It is @Async, so a message would be settled before it is handled. Remove that, and set concurrency.");
        }
        this.handle = bind(bean, method);
    }

    private static MethodHandle bind(Object bean, Method method) {
        Method invocable = AopUtils.selectInvocableMethod(declaration(method, bean.getClass()), bean.getClass());
        ReflectionUtils.makeAccessible(invocable);
        try {
            return MethodHandles.lookup().unreflect(invocable).bindTo(bean).asType(MethodType.genericMethodType(1));
        } catch (IllegalAccessException e) {
            throw new ConfigurationException("It is not accessible. Open its package.", e);
        }
    }

    /** A JDK proxy has a generic interface's method only under its erased signature. */
    private static Method declaration(Method method, Class<?> exposed) {
        if (method.getDeclaringClass().isAssignableFrom(exposed)) {
            return method;
        }
        return Stream.of(exposed.getInterfaces())
                .flatMap(type -> Stream.of(type.getMethods()))
                .filter(declared -> AopUtils.getMostSpecificMethod(declared, method.getDeclaringClass())
                        .equals(method))
                .findFirst()
                .orElse(method);
    }

    /** Runs a step of setting the method up, so that what is wrong is reported with the method's name. */
    static <V> V naming(Object method, Supplier<V> step) {
        try {
            return step.get();
        } catch (ConfigurationException
                | MessagingNotSupportedException
                | BeansException
                | IllegalArgumentException
                | IllegalStateException e) {
            throw new ConfigurationException("Cannot use " + method + ". " + e.getMessage(), e);
        }
    }

    static String describe(Class<?> beanType, Method method) {
        return Stream.of(method.getParameterTypes())
                .map(Class::getSimpleName)
                .collect(joining(", ", beanType.getName() + "." + method.getName() + "(", ")"));
    }

    String beanName() {
        return beanName;
    }

    boolean isTransactional() {
        return new AnnotationTransactionAttributeSource(false).hasTransactionAttribute(method, beanType);
    }

    ResolvableType parameter() {
        return resolve(method.getGenericParameterTypes()[0]);
    }

    ResolvableType returned() {
        return resolve(method.getGenericReturnType());
    }

    private ResolvableType resolve(Type type) {
        return ResolvableType.forType(GenericTypeResolver.resolveType(type, beanType));
    }

    /** Throws what the method throws, unwrapped, for the retry policy and the dead letter to see. */
    Object call(Object argument) throws Exception {
        try {
            return handle.invokeExact(argument);
        } catch (Exception | Error e) {
            throw e;
        } catch (Throwable other) {
            throw new IllegalStateException(other);
        }
    }

    @Override
    public String toString() {
        return describe(beanType, method);
    }
}
