package dev.waybill.benchmarks;

/**
 * The payload of every benchmark.
 *
 * @param number its place in the run, from 0
 * @param customer its key
 * @param note pads the JSON to the size asked for
 */
public record Order(int number, String customer, String sku, int quantity, long cents, String currency, String note) {}
