package dev.waybill.redis;

/** The ACL rules that the manual gives. */
final class Rights {
    static final String PASSWORD = "app-secret";
    static final String KEYS = "~waybill:* ~waybill.* &waybill.replies.*";
    static final String COMMANDS =
            "+@stream +@hash +@sortedset +eval +time +type +exists +del +unlink +get +incr +expire +pexpire";
    static final String CONNECTION = "+spublish +ssubscribe +ping +select +cluster|slots";

    private Rights() {}

    /** A line of redis.conf. */
    static String user(String name, String topics) {
        return "user %s on >%s ~%s %s %s %s".formatted(name, PASSWORD, topics, KEYS, COMMANDS, CONNECTION);
    }
}
