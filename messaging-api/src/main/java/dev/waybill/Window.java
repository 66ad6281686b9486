package dev.waybill;

/**
 * A bound on what is held in memory.
 *
 * @param messages how many messages
 * @param bytes how many bytes
 */
public record Window(int messages, long bytes) {

    /** Checks that both are positive. */
    public Window {
        if (messages < 1 || bytes < 1) {
            throw new ConfigurationException(
                    "A window needs at least 1 message and 1 byte, but has %d and %d.".formatted(messages, bytes));
        }
    }
}
