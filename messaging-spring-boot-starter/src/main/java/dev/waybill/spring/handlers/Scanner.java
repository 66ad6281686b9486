package dev.waybill.spring.handlers;

import dev.waybill.spring.RespondTo;
import dev.waybill.spring.SubscribeTo;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;
import org.springframework.aop.framework.AopProxyUtils;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.annotation.AnnotationUtils;
import org.springframework.util.ClassUtils;

/** Finds the annotated methods of a context's beans, and checks all that can be checked without subscribing. */
final class Scanner {
    private final ConfigurableListableBeanFactory beans;
    private final Subscribers subscribers;
    private final Responders responders;

    Scanner(ConfigurableListableBeanFactory beans, Brokers brokers, PayloadCheck check) {
        Attributes attributes = new Attributes(beans);
        Descriptors descriptors = new Descriptors(beans);
        this.beans = beans;
        this.subscribers = new Subscribers(attributes, descriptors, brokers, check);
        this.responders = new Responders(attributes, descriptors, brokers, check);
    }

    /** What to start, with responders first, since handlers may ask them. */
    List<Starter> scan() {
        for (String name : beans.getBeanNamesForType(Object.class)) {
            Class<?> type = ScopedProxyUtils.isScopedTarget(name) ? null : typeOf(name);
            if (type != null) {
                scan(name, type, SubscribeTo.class, subscribers::add);
                scan(name, type, RespondTo.class, responders::add);
            }
        }
        return Stream.concat(responders.starters().stream(), subscribers.starters().stream())
                .toList();
    }

    private @Nullable Class<?> typeOf(String name) {
        Class<?> type = beans.containsSingleton(name)
                        && !name.startsWith(BeanFactory.FACTORY_BEAN_PREFIX)
                        && !beans.isFactoryBean(name)
                ? AopProxyUtils.ultimateTargetClass(beans.getBean(name))
                : AutoProxyUtils.determineTargetClass(beans, name);
        return type == null ? null : ClassUtils.getUserClass(type);
    }

    private <A extends Annotation> void scan(
            String name, Class<?> type, Class<A> kind, BiConsumer<HandlerMethod, A> add) {
        annotated(type, kind)
                .forEach((method, annotation) -> HandlerMethod.naming(HandlerMethod.describe(type, method), () -> {
                    add.accept(new HandlerMethod(name, beans.getBean(name), type, method), annotation);
                    return method;
                }));
    }

    private static <A extends Annotation> Map<Method, A> annotated(Class<?> type, Class<A> kind) {
        Map<Method, A> methods = new TreeMap<>(Comparator.comparing(Method::toString));
        if (AnnotationUtils.isCandidateClass(type, kind)) {
            MethodIntrospector.MetadataLookup<A> lookup =
                    method -> AnnotatedElementUtils.findMergedAnnotation(method, kind);
            try {
                methods.putAll(MethodIntrospector.selectMethods(type, lookup));
            } catch (IllegalStateException | LinkageError e) {
                // A library's bean may mention an optional dependency that is absent, as Spring's own often do.
                LoggerFactory.getLogger(Scanner.class)
                        .atLevel(type.getName().startsWith("org.springframework.") ? Level.DEBUG : Level.WARN)
                        .log("Cannot look for handlers in {}: {}", type.getName(), e.toString());
            }
        }
        return methods;
    }
}
