package dev.waybill.testservers.servicebus;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** An entity's settings, checked against Azure's limits and completed with its defaults. */
final class Description {
    /** The kinds of entity. */
    enum Kind {
        QUEUE("QueueDescription"),
        TOPIC("TopicDescription"),
        SUBSCRIPTION("SubscriptionDescription");

        final String element;

        Kind(String element) {
            this.element = element;
        }
    }

    private static final String FOR_EVER = "P10675199DT2H48M5.4775807S";
    private static final List<String> FIXED = List.of("RequiresSession", "RequiresDuplicateDetection");

    final Kind kind;
    final long timeToLive;
    final long idleLimit;
    final boolean canSend;
    final boolean canReceive;

    // Of queues and subscriptions.
    long lockDuration;
    long maxDeliveries;
    boolean requiresSession;
    boolean deadLettersExpired;

    // Of queues and topics.
    long maxBytes;
    long duplicateWindow;

    private final Map<String, String> given;
    private final Map<String, String> fields = new LinkedHashMap<>();

    /** Reads the texts of a description's elements. Those that the service itself maintains are ignored. */
    Description(Kind kind, Map<String, String> given) {
        this.kind = kind;
        this.given = given;
        if (kind != Kind.TOPIC) {
            lockDuration = millis("LockDuration", "PT1M", "PT5S", "PT5M");
            maxDeliveries = number("MaxDeliveryCount", 10, 1, Integer.MAX_VALUE);
            requiresSession = flag("RequiresSession", false);
            deadLettersExpired = flag("DeadLetteringOnMessageExpiration", false);
        }
        if (kind == Kind.SUBSCRIPTION) {
            flag("DeadLetteringOnFilterEvaluationExceptions", true);
        } else {
            readIntake();
        }
        timeToLive = millis("DefaultMessageTimeToLive", FOR_EVER, "PT1S", FOR_EVER);
        idleLimit = millis("AutoDeleteOnIdle", FOR_EVER, "PT5M", FOR_EVER);
        flag("EnableBatchedOperations", true);
        String status = oneOf("Status", "Active", "Disabled", "SendDisabled", "ReceiveDisabled");
        canSend = status.equals("Active") || status.equals("ReceiveDisabled");
        canReceive = status.equals("Active") || status.equals("SendDisabled");
        if (given.containsKey("UserMetadata") && text("UserMetadata", "").length() > 1024) {
            throw outOfRange("UserMetadata", "at most 1024 characters long");
        }
        for (String feature : List.of("ForwardTo", "ForwardDeadLetteredMessagesTo", "AuthorizationRules")) {
            if (!given.getOrDefault(feature, "").isBlank()) {
                throw Refusal.notModelled(feature);
            }
        }
    }

    private void readIntake() {
        maxBytes = Long.parseLong(oneOf("MaxSizeInMegabytes", "1024", "2048", "3072", "4096", "5120")) << 20;
        oneOf("MaxMessageSizeInKilobytes", String.valueOf(Content.MAX_BYTES / 1024));
        long window = millis("DuplicateDetectionHistoryTimeWindow", "PT10M", "PT20S", "P7D");
        duplicateWindow = flag("RequiresDuplicateDetection", false) ? window : 0;
        flag("SupportOrdering", kind == Kind.QUEUE);
        if (flag("EnablePartitioning", false)) {
            throw Refusal.notModelled("EnablePartitioning");
        }
    }

    Map<String, String> fields() {
        return Collections.unmodifiableMap(fields);
    }

    void checkMayBecome(Description next) {
        if (next.kind != kind) {
            throw Refusal.Reason.BAD_ARGUMENT.because("An update cannot change the kind of an entity.");
        }
        for (String name : FIXED) {
            if (!Objects.equals(fields.get(name), next.fields.get(name))) {
                throw Refusal.Reason.BAD_ARGUMENT.because(
                        "The value of " + name + " cannot be changed after creation.");
            }
        }
    }

    private String text(String name, String usual) {
        String value = given.getOrDefault(name, usual);
        fields.put(name, value);
        return value;
    }

    /** The first choice is the default. */
    private String oneOf(String name, String... choices) {
        String value = text(name, choices[0]);
        if (!List.of(choices).contains(value)) {
            throw outOfRange(name, "one of " + List.of(choices));
        }
        return value;
    }

    private boolean flag(String name, boolean usual) {
        return Boolean.parseBoolean(oneOf(name, String.valueOf(usual), String.valueOf(!usual)));
    }

    private long number(String name, long usual, long least, long most) {
        String text = text(name, String.valueOf(usual));
        if (!text.matches("\\d{1,18}") || Long.parseLong(text) < least || Long.parseLong(text) > most) {
            throw outOfRange(name, "between " + least + " and " + most);
        }
        return Long.parseLong(text);
    }

    private long millis(String name, String usual, String least, String most) {
        try {
            Duration value = Duration.parse(text(name, usual));
            if (value.compareTo(Duration.parse(least)) < 0 || value.compareTo(Duration.parse(most)) > 0) {
                throw outOfRange(name, "between " + least + " and " + most);
            }
            return value.toMillis();
        } catch (DateTimeParseException e) {
            throw outOfRange(name, "a duration");
        }
    }

    private static Refusal outOfRange(String name, String range) {
        return Refusal.Reason.OUT_OF_RANGE.because("The value of " + name + " must be " + range + ".");
    }
}
