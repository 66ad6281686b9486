package dev.waybill.core.feature.admin;

import dev.waybill.BrokerBuilder;
import dev.waybill.Capability;
import dev.waybill.Need;
import dev.waybill.Plan;
import dev.waybill.StartAt;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.core.config.Settings;
import dev.waybill.core.handle.Feed;
import dev.waybill.core.topology.Ladder;
import dev.waybill.core.topology.Names;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Planner;
import dev.waybill.spi.Traits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Works out which topics and groups a service's needs come to. */
public final class Uses {
    private static final String ANY = "*";

    private final Names names;
    private final Traits broker;
    private final String instance;
    private final List<Use> uses = new ArrayList<>();

    /** Sending to a topic, or receiving from it in a group or without one. */
    record Use(
            Destination topic, boolean receives, @Nullable String group, StartAt start) {}

    Uses(Names names, Traits broker, String instance, List<? extends Need> needs) {
        this.names = names;
        this.broker = broker;
        this.instance = instance;
        needs.forEach(this::add);
    }

    /** See {@link BrokerBuilder#plan}. */
    public static Plan plan(Planner planner, Settings settings, List<? extends Need> needs) {
        return new Uses(Names.of(settings, planner), planner, settings.name(), needs)
                .uses.stream()
                        .map(use -> use.receives()
                                ? planner.receiving(use.topic(), use.group())
                                : planner.sending(use.topic()))
                        .reduce(new Plan(List.of(), List.of()), Plan::and);
    }

    /** Those that can be declared ahead, which leaves out other callers' inboxes and private ones. */
    List<Use> lasting() {
        return uses.stream()
                .filter(use -> use.topic().kind() != Destination.Kind.REPLIES
                        || (use.receives() && !broker.hasPrivateInboxes()))
                .distinct()
                .toList();
    }

    private void add(Need need) {
        if (need instanceof Need.Publish publish) {
            send(names.topic(publish.topic()));
        } else if (need instanceof Need.Delay delay) {
            climb(names.delays(delay.topic()), delay.longest());
        } else if (need instanceof Need.Subscribe subscribe) {
            subscribe(subscribe.topic(), subscribe.options());
        } else if (need instanceof Need.ManageDeadLetters manage) {
            subscribe(manage.topic(), SubscribeOptions.group(manage.group()));
            send(names.redeliveries(manage.topic().name(), manage.group()));
        } else if (need instanceof Need.Request request) {
            send(names.requests(request.endpoint().name()));
            uses.add(new Use(
                    names.inbox(broker.hasPrivateInboxes() ? instance + "." + ANY : instance),
                    true,
                    null,
                    StartAt.latest()));
        } else {
            hold(names.requests(((Need.Respond) need).endpoint().name()));
            send(names.inbox(ANY));
        }
    }

    private void subscribe(Topic<?> topic, SubscribeOptions options) {
        String nativeGroup = options.group().map(names::group).orElse(null);
        uses.add(new Use(names.topic(topic), true, nativeGroup, options.startAt()));
        if (!Feed.hasRedeliveries(options)) {
            return;
        }
        String group = options.group().orElseThrow();
        if (options.keepsDeadLetters()) {
            send(names.deadLetters(topic.name(), group));
            hold(names.deadLetters(topic.name(), group));
        }
        Ladder retries = names.retries(topic.name(), group);
        uses.add(new Use(retries.target(), true, nativeGroup, StartAt.earliest()));
        options.retry().longestDurableWait().ifPresent(longest -> climb(retries, longest));
    }

    private void climb(Ladder ladder, Duration longest) {
        send(ladder.target());
        if (!broker.capabilities().contains(Capability.NATIVE_DELAY)) {
            for (Destination rung : ladder.rungsFor(longest)) {
                send(rung);
                hold(rung);
            }
        }
    }

    private void send(Destination topic) {
        uses.add(new Use(topic, false, null, StartAt.earliest()));
    }

    private void hold(Destination topic) {
        uses.add(new Use(topic, true, topic.name(), StartAt.earliest()));
    }
}
