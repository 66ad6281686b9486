package dev.waybill.conformance;

import dev.waybill.conformance.Call.Op;
import dev.waybill.spi.Claims;
import dev.waybill.spi.Delivery;
import dev.waybill.spi.Destination;
import dev.waybill.spi.Parcel;
import dev.waybill.spi.Receiver;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The receiving side of a {@link Tap}. */
final class TappedReceiver extends ForwardingReceiver {
    private final Destination topic;
    private final Tap tap;
    private final Shards shards;
    private final Intake intake;

    TappedReceiver(Receiver real, Destination topic, Tap tap, Shards shards, Intake intake) {
        super(real);
        this.topic = topic;
        this.tap = tap;
        this.shards = shards;
        this.intake = intake;
        intake.leased(real.lease());
    }

    @Override
    public List<Delivery> poll(Set<Integer> paused, Duration maxWait) {
        check(Op.POLL);
        List<Delivery> deliveries = shards.during(paused, () -> super.poll(paused, maxWait));
        intake.polled(deliveries);
        return deliveries;
    }

    @Override
    public void ack(List<Delivery> done) {
        check(Op.ACK);
        super.ack(done);
        intake.acked(done);
    }

    @Override
    public void commit(List<Delivery> done, Map<Destination, List<Parcel>> sends) {
        check(Op.COMMIT);
        super.commit(done, sends);
        intake.acked(done);
    }

    @Override
    public void flush() {
        check(Op.ACK);
        super.flush();
    }

    @Override
    public boolean isAttached() {
        return tap.faultFor(new Call(Op.ATTACHED, topic)).isEmpty() && super.isAttached();
    }

    @Override
    public Optional<Claims> claims() {
        return super.claims().map(TappedClaims::new);
    }

    private void check(Op op) {
        tap.check(new Call(op, topic));
    }

    private final class TappedClaims implements Claims {
        /** Enough looks at the group for a newcomer to have tried to claim its share. */
        private static final int LOOKS = 3;

        private final Claims real;
        private int looksInCompany;

        TappedClaims(Claims real) {
            this.real = real;
        }

        @Override
        public int shards() {
            return real.shards();
        }

        @Override
        public Set<Integer> renew(Duration ttl) {
            intake.leased(ttl);
            Set<Integer> lapsed = real.renew(ttl);
            shards.remove(lapsed);
            return lapsed;
        }

        @Override
        public int members() {
            int members = real.members();
            if (members > 1 && ++looksInCompany == LOOKS) {
                intake.handoverBegan();
            }
            return members;
        }

        @Override
        public boolean claim(int number, Duration ttl) {
            boolean claimed = real.claim(number, ttl);
            if (claimed && number < shards()) {
                shards.add(Set.of(number));
            }
            return claimed;
        }

        @Override
        public void unclaim(int number) {
            shards.remove(Set.of(number));
            real.unclaim(number);
        }
    }
}
