package dev.waybill.redis;

import dev.waybill.spi.Claims;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Reads the partitions of a keyed topic that it has claimed.
 *
 * <p>Taking over and acknowledging are scripts that check the claim first. Reading is a plain XREADGROUP, since bodies
 * pass through Lua slowly, and so a stale owner's read does take entries. But it cannot acknowledge them, so they stay
 * pending under its name. A check that follows each read therefore tells both sides: the stale owner drops what it got,
 * and the true one takes over again from the last entry that it had in order.
 */
final class ClaimingReceiver extends GroupReceiver implements Claims {
    private static final int PAGE = 500;

    private final Set<Integer> held = new HashSet<>();

    ClaimingReceiver(Setup setup, String group) {
        super(setup, group);
    }

    @Override
    public Optional<Claims> claims() {
        return Optional.of(this);
    }

    @Override
    public int shards() {
        return topic.streams().size();
    }

    @Override
    public Set<Integer> renew(Duration ttl) {
        Set<Integer> lapsed = renewMembership(ttl, held).get(1).list().stream()
                .map(number -> (int) number.number())
                .collect(Collectors.toSet());
        lapsed.forEach(this::forget);
        return lapsed;
    }

    @Override
    public int members() {
        return (int) await(Script.COUNT_MEMBERS.run(link, List.of(members))).number();
    }

    @Override
    public boolean claim(int number, Duration ttl) {
        if (await(Script.CLAIM.run(link, List.of(members, owners), name, ttl.toMillis(), number))
                        .number()
                == 0) {
            return false;
        }
        held.add(number);
        if (number < shards()) {
            Lane lane = new Lane(number, topic.streams().get(number));
            lane.recovering = true;
            lanes.put(number, lane);
        }
        return true;
    }

    @Override
    public void unclaim(int number) {
        forget(number);
        await(Script.UNCLAIM.run(link, List.of(owners), name, number));
    }

    @Override
    void recover(Lane lane) {
        Reply taken = await(
                Script.TAKE_OVER.run(link, List.of(owners, lane.stream), group, name, lane.shard, lane.cursor, PAGE));
        if (taken.isNull()) {
            lose(lane);
        } else {
            owe(lane, taken);
            lane.recovering = taken.size() == PAGE;
            lane.dry = false;
        }
    }

    @Override
    Supplier<List<Lane>> vet(List<Lane> read) {
        List<String> keys = new ArrayList<>(List.of(owners));
        read.forEach(lane -> keys.add(lane.stream));
        CompletableFuture<Reply> verdicts = Script.VERIFY.run(link, keys, group, name, each(read, lane -> lane.shard));
        return () -> heed(read, await(verdicts));
    }

    private List<Lane> heed(List<Lane> read, Reply verdicts) {
        List<Lane> sound = new ArrayList<>(read.size());
        for (int i = 0; i < read.size(); i++) {
            Lane lane = read.get(i);
            if (!isOwn(lane) || lane.recovering) {
                continue; // It was given up, or found robbed, while the read was under way.
            }
            switch (verdicts.get(i).text()) {
                case "lost" -> lose(lane);
                case "robbed" -> lane.recovering = true;
                default -> sound.add(lane);
            }
        }
        return sound;
    }

    /** Nobody else could have used them. */
    @Override
    boolean hasRoomFor(int entries) {
        return true;
    }

    @Override
    CompletableFuture<Reply> acknowledge(Lane lane, List<String> ids) {
        return Script.ACK.run(link, List.of(owners, lane.stream), group, name, lane.shard, ids);
    }

    private void lose(Lane lane) {
        forget(lane.shard);
        ownership.lost(Set.of(lane.shard));
    }

    private void forget(int number) {
        held.remove(number);
        lanes.remove(number);
    }
}
