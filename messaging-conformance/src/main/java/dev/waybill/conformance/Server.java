package dev.waybill.conformance;

/** A broker's server, which the kit may kill. The kit always restarts it afterwards. */
public interface Server {
    /** Ends it without warning, and returns once it is gone. */
    void kill() throws Exception;

    /** Starts it at the same address with everything that it had confirmed, and returns once it serves. */
    void restart() throws Exception;
}
