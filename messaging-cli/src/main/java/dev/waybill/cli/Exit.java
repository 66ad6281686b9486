package dev.waybill.cli;

/** How a command ended. Scripts depend on the codes. */
enum Exit {
    OK(0, "Done"),
    FAILED(1, "Any other failure, such as a refused message or a failed check"),
    USAGE(2, "The command line, the URL or an option is wrong"),
    BAD_INPUT(3, "The input is wrong"),
    NOT_FOUND(4, "No such topic, group or file"),
    DOWN(5, "The broker is down or cannot be reached"),
    DENIED(6, "The broker refused the credentials or a right"),
    TIMED_OUT(7, "The reply or the messages did not come in time"),
    NOT_SUPPORTED(8, "This broker cannot do that"),
    NOT_CONFIRMED(9, "Nothing was changed, for want of a yes"),
    INTERRUPTED(130, "Ctrl-C"),
    PIPE_CLOSED(141, "The output's reader has gone");

    private final int code;
    private final String meaning;

    Exit(int code, String meaning) {
        this.code = code;
        this.meaning = meaning;
    }

    int code() {
        return code;
    }

    String meaning() {
        return meaning;
    }
}
