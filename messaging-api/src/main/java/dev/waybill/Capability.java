package dev.waybill;

/** What only some brokers can do. Asking one that cannot throws {@link MessagingNotSupportedException}. */
public enum Capability {
    /** The broker itself keeps delayed messages. Delays work without it too, through Waybill's relay. */
    NATIVE_DELAY("schedule messages itself"),
    /** {@link Admin#lag} gives numbers. Without it they are empty. */
    LAG("count what a group has not settled"),
    /** {@link Admin#seek(String, String, StartAt)}. */
    SEEK("move a group"),
    /** {@link Admin#seek(String, String, List)}. */
    SEEK_TO_POSITION("move a group to a position"),
    /** {@link Admin#deleteRecords}. */
    DELETE_RECORDS("delete records up to a position"),
    /** {@link MessageBroker#transaction} and {@link MessageBroker#subscribeTransactional}. */
    TRANSACTIONS("run transactions"),
    /** {@link Topic#compression(Compression)} and {@link PublishOptions#compression(Compression)}. */
    COMPRESSION("compress messages");

    private final String ability;

    Capability(String ability) {
        this.ability = ability;
    }

    /** The exception for a broker of that name which lacks it. */
    public MessagingNotSupportedException refusal(String broker) {
        return new MessagingNotSupportedException(broker, ability);
    }
}
