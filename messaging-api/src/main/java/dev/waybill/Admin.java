package dev.waybill;

/** Manages topics and groups. Every call blocks, for the connect timeout at most per resource. */
public interface Admin {

    /**
     * Makes sure that the topic and the groups exist, so that messages are kept for groups that are not running yet. A
     * new group starts at the oldest message held. It may be repeated. With provisioning off it creates nothing, and
     * fails if the topic or a group is missing.
     */
    void declare(Topic<?> topic, String... groups);

    /** Makes sure that an endpoint's requests have somewhere to go, and so have replies to instances of this name. */
    void declare(Endpoint<?, ?> endpoint);
}
