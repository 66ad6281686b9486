/** The {@code waybill} command. It runs on the class path, as Pub/Sub's client must. */
module dev.waybill.cli {
    requires com.sun.jna;
    requires dev.waybill;
    requires info.picocli;
    requires java.logging;
    requires org.jline.terminal;
    requires tools.jackson.databind;

    opens dev.waybill.cli to
            com.sun.jna,
            info.picocli;
}
