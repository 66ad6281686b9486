package dev.waybill;

import java.time.Duration;

record CircuitBreakerValue(int failureThreshold, int slidingWindow, Duration recoveryTime, int halfOpenSuccesses)
        implements CircuitBreaker {}
