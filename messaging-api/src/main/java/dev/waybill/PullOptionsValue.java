package dev.waybill;

import java.time.Duration;
import java.util.Optional;

record PullOptionsValue(int highWaterMark, boolean settlesExplicitly, Optional<Duration> idleTimeout)
        implements PullOptions {}
