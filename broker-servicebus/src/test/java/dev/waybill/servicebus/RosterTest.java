package dev.waybill.servicebus;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Set;
import org.junit.jupiter.api.Test;

class RosterTest {
    @Test
    void linesReadBackAndJunkIsSkipped() {
        Roster.Member busy = new Roster.Member("0a1b", 1_800_000_000_000L, Set.of(9, 0, 3));
        Roster.Member idle = new Roster.Member("ffff", 5, Set.of());

        assertThat(busy.line()).isEqualTo("0a1b 1800000000000 0 3 9\n");
        assertThat(Roster.Member.parse("junk\n" + busy.line() + "x 1 99999999999\n\n" + idle.line()))
                .containsExactly(busy, idle);
    }
}
