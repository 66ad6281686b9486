package dev.waybill.spring.autoconfigure;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.actuate.endpoint.SanitizingFunction;

/** Keeps URLs and options out of the endpoints that show properties, even where those are set to show values. */
final class SecretHider implements SanitizingFunction {
    private static final Pattern KEY =
            Pattern.compile("waybill[._](.*[._])?(url|options([._\\[].*)?)", Pattern.CASE_INSENSITIVE);
    private static final Pattern SECRET_OPTION =
            Pattern.compile("password|secret|token|key|credential|jaas", Pattern.CASE_INSENSITIVE);

    private final List<String> secrets;

    SecretHider(BrokerSettings settings) {
        Stream<String> urls = settings.all().map(broker -> Objects.toString(broker.url(), ""));
        Stream<String> options = settings.all()
                .flatMap(broker -> broker.options().entrySet().stream())
                .filter(option -> SECRET_OPTION.matcher(option.getKey()).find())
                .map(Map.Entry::getValue);
        secrets =
                Stream.concat(urls, options).filter(secret -> !secret.isBlank()).toList();
    }

    /** A secret also shows up in the command line, and in the variable that a placeholder takes it from. */
    @Override
    public SanitizableData apply(SanitizableData data) {
        String value = String.valueOf(data.getValue());
        return KEY.matcher(data.getKey()).matches() || secrets.stream().anyMatch(value::contains)
                ? data.withSanitizedValue()
                : data;
    }
}
