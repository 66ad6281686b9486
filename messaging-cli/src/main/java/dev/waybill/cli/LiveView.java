package dev.waybill.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.spi.Text;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jline.terminal.Attributes;
import org.jline.terminal.Size;
import org.jline.terminal.Terminal;
import org.jline.terminal.TerminalBuilder;
import org.jline.utils.AttributedString;
import org.jline.utils.AttributedStyle;
import org.jline.utils.Display;
import org.jline.utils.InfoCmp;
import org.jline.utils.NonBlockingReader;

/** A table that fills the terminal, and gives it back as it was. */
final class LiveView implements AutoCloseable {
    private static final int END_OF_TEXT = 3;

    private final Terminal terminal;
    private final Attributes original;
    private final Display display;
    private Size size = Size.of(0, 0);
    private List<AttributedString> lines = List.of();

    LiveView() throws IOException {
        // Signals stay with the JVM, so that Ctrl-C ends this command as it does any other.
        terminal = TerminalBuilder.builder()
                .system(true)
                .nativeSignals(false)
                .encoding(UTF_8)
                .build();
        original = terminal.enterRawMode();
        display = new Display(terminal, true);
        terminal.puts(InfoCmp.Capability.enter_ca_mode);
        terminal.puts(InfoCmp.Capability.cursor_invisible);
        display.clear();
    }

    void show(String title, String notice, List<String> table) {
        List<AttributedString> page = new ArrayList<>();
        page.add(new AttributedString(Text.printable(title), AttributedStyle.BOLD));
        page.add(new AttributedString(Text.printable(notice), AttributedStyle.DEFAULT.foreground(AttributedStyle.RED)));
        for (String line : table) {
            page.add(new AttributedString(line, page.size() == 2 ? AttributedStyle.INVERSE : AttributedStyle.DEFAULT));
        }
        lines = page;
        draw();
    }

    private void draw() {
        size = Size.of(terminal.getSize());
        int columns = size.getColumns() > 0 ? size.getColumns() : 80;
        int rows = size.getRows() > 1 ? size.getRows() : 24;
        List<AttributedString> visible = new ArrayList<>(lines);
        if (lines.size() > rows) {
            visible.subList(rows - 1, lines.size()).clear();
            visible.add(new AttributedString("and " + (lines.size() - rows + 1) + " more"));
        }
        visible.replaceAll(line -> line.columnSubSequence(0, columns - 1));
        display.resize(Size.of(columns, rows));
        display.update(visible, 0);
    }

    /** Waits that long, following the terminal's size. Returns false if the operator has had enough. */
    boolean stay(Duration time) throws IOException, InterruptedException {
        Stopwatch waiting = new Stopwatch();
        while (!waiting.isPast(time)) {
            int key = read();
            if (key == 'q' || key == 'Q' || key == END_OF_TEXT || key == NonBlockingReader.EOF) {
                return false;
            }
            if (!size.equals(terminal.getSize())) {
                display.clear();
                draw();
            }
        }
        return true;
    }

    private int read() throws IOException, InterruptedException {
        try {
            int key = terminal.reader().read(100);
            if (Thread.interrupted()) {
                throw new InterruptedException();
            }
            return key;
        } catch (InterruptedIOException e) {
            throw new InterruptedException();
        }
    }

    @Override
    public void close() throws IOException {
        terminal.puts(InfoCmp.Capability.cursor_normal);
        terminal.puts(InfoCmp.Capability.exit_ca_mode);
        terminal.flush();
        terminal.setAttributes(original);
        terminal.close();
    }
}
