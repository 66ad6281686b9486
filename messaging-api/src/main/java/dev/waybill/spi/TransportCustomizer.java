package dev.waybill.spi;

/** Marks an adapter's own interface for adjusting its vendor's client in code. */
public interface TransportCustomizer {}
