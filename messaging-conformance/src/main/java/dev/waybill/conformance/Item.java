package dev.waybill.conformance;

/** A payload that says where it belongs: the numbers of a key count up from 0 in publish order. */
record Item(String key, int number) {
    @Override
    public String toString() {
        return key + "#" + number;
    }
}
