package dev.waybill.testservers;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;

/** A temporary folder that is removed on closing, or when this JVM ends in any way. */
final class Folder implements AutoCloseable {
    // A line means close. The end of input means that this JVM died, and its servers need a moment to follow.
    private static final String JANITOR = "trap '' INT TERM HUP; read -r _ || sleep 1; rm -rf -- \"$0\"";

    private final Path path;
    private final Process janitor;

    Folder(String name) {
        try {
            path = Files.createTempDirectory("waybill-" + name + "-");
            janitor = new ProcessBuilder("sh", "-c", JANITOR, path.toString())
                    .redirectOutput(Redirect.DISCARD)
                    .redirectError(Redirect.DISCARD)
                    .start();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    Path resolve(String name) {
        return path.resolve(name);
    }

    Path write(String name, String text) {
        try {
            return Files.writeString(resolve(name), text);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public synchronized void close() {
        if (janitor.isAlive()) {
            try (OutputStream input = janitor.getOutputStream()) {
                input.write('\n');
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            janitor.onExit().join();
        }
    }
}
