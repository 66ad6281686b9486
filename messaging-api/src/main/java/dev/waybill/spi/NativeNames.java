package dev.waybill.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.stream.Stream;

/** Fits names to a broker's rules while keeping them apart. This is part of the stored format. */
public final class NativeNames {
    private static final int HASH_DIGITS = 16;

    private NativeNames() {}

    /** The name itself if it is short enough, and otherwise its start with its hash. */
    public static String fitted(String name, int maxLength) {
        return name.length() <= maxLength ? name : hashed(name, name, maxLength);
    }

    /** As much of {@code readable} as fits, a hyphen, and the hash of {@code identity}. */
    public static String hashed(String readable, String identity, int maxLength) {
        int kept = Math.min(readable.length(), maxLength - HASH_DIGITS - 1);
        return readable.substring(0, kept) + "-" + hash(identity.getBytes(UTF_8));
    }

    /** The first 16 hex digits of the SHA-256 of the parts, one after another. */
    public static String hash(byte[]... parts) {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            Stream.of(parts).forEach(digest::update);
            return HexFormat.of().formatHex(digest.digest(), 0, HASH_DIGITS / 2);
        } catch (NoSuchAlgorithmException e) {
            throw new LinkageError("Every JDK has SHA-256", e);
        }
    }
}
