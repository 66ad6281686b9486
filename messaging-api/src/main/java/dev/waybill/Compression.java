package dev.waybill;

/** How a broker's client compresses messages; see {@link Capability#COMPRESSION}. Consumers need no setting. */
public enum Compression {
    /** None, whatever the broker's {@code compression} option says. */
    NONE,
    /** Gzip. */
    GZIP,
    /** Snappy. */
    SNAPPY,
    /** LZ4. */
    LZ4,
    /** Zstandard. */
    ZSTD
}
