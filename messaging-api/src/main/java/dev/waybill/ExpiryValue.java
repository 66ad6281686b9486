package dev.waybill;

import java.time.Duration;
import java.util.Optional;
import java.util.function.BiConsumer;

record ExpiryValue(Optional<Duration> maxAge, boolean drops, Optional<BiConsumer<Message<?>, Duration>> listener)
        implements Expiry {}
