package dev.waybill;

/** The broker in use cannot do what was asked. */
public final class MessagingNotSupportedException extends MessagingException {

    /** A refusal that reads "{@code broker} cannot {@code feature}". */
    public MessagingNotSupportedException(String broker, String feature) {
        super("The " + broker + " broker cannot " + feature + ".");
    }
}
