package dev.waybill.cli;

import dev.waybill.BrokerAccessException;
import dev.waybill.ConfigurationException;
import dev.waybill.MessageBroker;
import dev.waybill.Need;
import dev.waybill.SubscribeOptions;
import dev.waybill.Topic;
import dev.waybill.TopicDescription;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** The two ends of a move. */
record Route(MessageBroker source, TopicDescription from, MessageBroker target, String to) {
    /**
     * Checks the target, and creates it in the source's image if it is missing.
     *
     * @param sameAddress whether the two URLs are known to name one topic
     * @return whether to move it as a keyed topic
     */
    boolean prepare(boolean sameAddress, Screen screen) {
        Optional<TopicDescription> existing = new Inventory(target).find(to);
        if (existing.isEmpty()) {
            return create(screen);
        }
        Optional<Boolean> keyed = existing.get().keyed();
        if (sameAddress || isOneTopic(existing.get())) {
            throw Failure.usage("--to leads to " + from.name() + " itself, which would be copied for ever."
                    + " Name another broker, or another topic with --to-topic.");
        }
        if (keyed.isPresent() && from.keyed().isPresent() && !keyed.equals(from.keyed())) {
            throw Failure.usage("The topic is %s at the source and %s at the target, and both stay so for life."
                            .formatted(keying(from.keyed().get()), keying(keyed.get()))
                    + " Delete the target, or name another with --to-topic.");
        }
        return from.keyed().or(() -> keyed).orElse(true);
    }

    private static String keying(boolean keyed) {
        return keyed ? "keyed" : "unkeyed";
    }

    private boolean create(Screen screen) {
        boolean keyed = from.keyed()
                .orElseThrow(() -> new Failure(
                        Exit.NOT_FOUND,
                        "The target has no topic %s, and the source does not say whether it is keyed.".formatted(to),
                        "Create it there first, with or without --keyed: waybill declare %s --keyed --group GROUP"
                                .formatted(to),
                        null));
        List<String> groups = Inventory.names(source.admin().groups(from.name())).stream()
                .filter(group -> !group.startsWith(Address.GROUP_PREFIX))
                .toList();
        Topic<byte[]> topic = Inventory.bytes(to, keyed);
        int partitions = from.partitions().size();
        // One partition is what a broker without any reports, and is no choice to carry over.
        target.admin().declare(partitions > 1 ? topic.partitions(partitions) : topic, groups.toArray(String[]::new));
        screen.note("Created %s on %s, %s, with %s."
                .formatted(
                        to,
                        target.brokerName(),
                        keying(keyed),
                        groups.isEmpty() ? "no group" : "the groups " + Table.text(groups)));
        return keyed;
    }

    /** A broker has many addresses. If the two ends look alike, a group made at one shows whether they are. */
    private boolean isOneTopic(TopicDescription there) {
        if (!source.brokerName().equals(target.brokerName())
                || from.partitions().size() != there.partitions().size()
                || !from.keyed().equals(there.keyed())
                || source.admin().groups(from.name()).size()
                        != target.admin().groups(to).size()) {
            return false;
        }
        String probe =
                Address.GROUP_PREFIX + "probe-" + UUID.randomUUID().toString().substring(0, 8);
        try {
            target.admin()
                    .declare(List.of(new Need.Subscribe(
                            Inventory.bytes(to, there.keyed().orElse(false)),
                            SubscribeOptions.group(probe).withoutDeadLetters())));
            return Inventory.names(source.admin().groups(from.name())).contains(probe);
        } catch (ConfigurationException | BrokerAccessException mayNotCreate) {
            return false; // Leaves only the addresses to go by.
        } finally {
            Session.finish(() -> {
                if (Inventory.names(target.admin().groups(to)).contains(probe)) {
                    target.admin().deleteGroup(to, probe);
                }
            });
        }
    }
}
