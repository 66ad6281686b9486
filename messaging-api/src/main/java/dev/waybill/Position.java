package dev.waybill;

/**
 * Where a broker stored a message.
 *
 * @param partition the partition, from 0
 * @param offset the place in it, which grows with each message but may have gaps
 */
public record Position(int partition, long offset) {}
