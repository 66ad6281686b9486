package dev.waybill.cli;

import static dev.waybill.spi.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.waybill.Codec;
import dev.waybill.Header;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.InputStream;
import java.nio.channels.Channels;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** A command that sends bodies: where they come from, and the headers that go with them. */
abstract class SendingTask implements Task {
    @Parameters(index = "1", arity = "0..1", paramLabel = "FILE", description = "Default: standard input.")
    Optional<File> file = Optional.empty();

    @Option(
            names = {"-d", "--data"},
            paramLabel = "VALUE",
            description = "One body, in place of FILE.")
    Optional<String> data = Optional.empty();

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "json (the default); payloads, which takes no value for a record; text, a message a line;"
                    + " or raw, all the bytes as one message.")
    Input.Format format = Input.Format.JSON;

    @Option(names = "--content-type", paramLabel = "TYPE", description = "Default: the format's.")
    Optional<String> contentType = Optional.empty();

    @Option(
            names = {"-H", "--header"},
            paramLabel = "NAME=VALUE",
            converter = NameAndValue.class,
            description = "A header. May be repeated.")
    List<Header> headers = new ArrayList<>();

    static final class NameAndValue implements ITypeConverter<Header> {
        @Override
        public Header convert(String text) {
            if (!text.matches("(?s)\\s*[\\w.-]+\\s*=.*")) {
                // Not quoted, since headers often carry tokens.
                throw new TypeConversionException(
                        "Write NAME=VALUE, with letters, digits, '.', '-' and '_' in the name.");
            }
            Map.Entry<String, String> pair = Values.pair(text, '=', "NAME=VALUE");
            return Header.of(pair.getKey(), pair.getValue());
        }
    }

    InputStream open(Session session) {
        if (data.isPresent()) {
            if (file.isPresent()) {
                throw Failure.usage("Give either a FILE or --data, with quotes around a value that has spaces.");
            }
            return new ByteArrayInputStream(data.get().getBytes(UTF_8));
        }
        if (file.isEmpty() || file.get().getPath().equals("-")) {
            if (session.shell().isTerminal(Shell.Standard.IN)) {
                session.screen().note("Reading from the terminal. End with Ctrl-D.");
            }
            return session.shell().in();
        }
        try {
            return Channels.newInputStream(new FileInputStream(file.get()).getChannel());
        } catch (FileNotFoundException e) {
            String path = file.get().getPath();
            throw new Failure(
                    Exit.NOT_FOUND,
                    "Cannot read the file " + String.valueOf(e.getMessage()).replace(path, quote(Secrets.shown(path)))
                            + ".",
                    "To give a value in place of a file, put --data before it.",
                    null);
        }
    }

    Input read(InputStream stream, List<Json.Field> fields) {
        return new Input(stream, format, data.isPresent(), fields);
    }

    /** Passes bodies through uncopied, under their media type. */
    Codec<byte[]> codec() {
        return Codec.of(contentType.orElse(format.contentType()), body -> body, body -> body);
    }
}
