package dev.waybill.nats;

import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** One receiver's leases in its group: one that counts it as a member, and one for each claim. Not thread-safe. */
final class Membership {
    /** Says that a lease was taken or given up, so that members need not keep asking. Nothing stores it. */
    private static final String CHANGES = "waybill+changes";

    private static final int RENEWALS_PER_LOOK = 10;

    private final Leases leases;
    private final String prefix;
    private final String anyMember;
    private final String changes;
    private final String self;
    private final Map<Integer, Leases.Lease> claims = new HashMap<>();
    private Optional<Leases.Lease> seat = Optional.empty();
    private Set<String> held = Set.of();
    private Runnable unsubscribe = () -> {};
    private int renewalCount;
    private volatile boolean stale = true;

    Membership(Leases leases, String stream, String group) {
        this.leases = leases;
        this.prefix = prefix(stream, group);
        this.anyMember = member(stream, group, "");
        this.changes = changes(stream, group);
        this.self = newMember(stream, group);
    }

    /** How the subjects of a group's leases start. */
    static String prefix(String stream, String group) {
        return Leases.STREAM + "." + stream + "." + group;
    }

    static String member(String stream, String group, String id) {
        return prefix(stream, group) + ".member." + id;
    }

    static String newMember(String stream, String group) {
        return member(stream, group, UUID.randomUUID().toString());
    }

    static String changes(String stream, String group) {
        return CHANGES + "." + stream + "." + group;
    }

    void listen(Link link) {
        unsubscribe = link.subscribe(changes, message -> stale = true);
    }

    /** Joins or stays, renews every claim, and returns those that had lapsed. */
    Set<Integer> renew(Api api) {
        var staying = seat.map(lease -> leases.renew(api, lease)).orElse(completedFuture(Optional.empty()));
        Map<Integer, CompletableFuture<Optional<Leases.Lease>>> renewals = new HashMap<>();
        claims.forEach((number, lease) -> renewals.put(number, leases.renew(api, lease)));
        Set<Integer> lapsed = new HashSet<>();
        renewals.forEach((number, renewal) ->
                Faults.await(renewal).ifPresentOrElse(lease -> claims.put(number, lease), () -> lapsed.add(number)));
        claims.keySet().removeAll(lapsed);
        seat = Faults.await(staying);
        if (seat.isEmpty()) {
            seat = Faults.await(leases.take(api, self));
            announce(api);
        }
        // An expiry is not announced, but matters only if others hold something. An announcement can also be lost.
        if (!lapsed.isEmpty() || hasCompany() || ++renewalCount % RENEWALS_PER_LOOK == 0) {
            stale = true;
        }
        return lapsed;
    }

    int members(Api api) {

        return 1
                + (int) held(api).stream()
                        .filter(subject -> subject.startsWith(anyMember) && !subject.equals(self))
                        .count();
    }

    boolean claim(Api api, int number) {
        String subject = prefix + ".claim." + number;
        if (held(api).contains(subject)) {
            return false;
        }
        Optional<Leases.Lease> taken = Faults.await(leases.take(api, subject));
        taken.ifPresentOrElse(lease -> claims.put(number, lease), () -> stale = true);
        return taken.isPresent();
    }

    Set<Integer> claims() {
        return Set.copyOf(claims.keySet());
    }

    void unclaim(Api api, int number) {
        Leases.Lease lease = claims.remove(number);
        if (lease != null) {
            leases.release(api, lease).join();
            announce(api);
        }
    }

    /** Gives every lease up. It may join again. */
    void leave(Api api) {
        unsubscribe.run();
        Stream.concat(claims.values().stream(), seat.stream())
                .map(lease -> leases.release(api, lease))
                .toList()
                .forEach(CompletableFuture::join);
        claims.clear();
        seat = Optional.empty();
        announce(api);
    }

    private boolean hasCompany() {
        Set<String> others = new HashSet<>(held);
        others.remove(self);
        claims.values().forEach(lease -> others.remove(lease.subject()));
        return !others.isEmpty();
    }

    private Set<String> held(Api api) {
        if (stale) {
            stale = false;
            held = leases.held(api, prefix + ".>");
        }
        return held;
    }

    private void announce(Api api) {
        stale = true;
        api.link().publish(changes, null, null, null);
    }
}
