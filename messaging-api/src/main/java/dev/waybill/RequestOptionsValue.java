package dev.waybill;

import java.time.Duration;
import java.util.Optional;

record RequestOptionsValue(Optional<Duration> timeout, PublishOptions message) implements RequestOptions {}
