package dev.waybill.cli;

/** A command whose options have been parsed. Interrupting its thread asks it to stop. */
interface Task {
    /** Does the work, and throws unless it succeeded. */
    void run(Session session) throws Exception;
}
