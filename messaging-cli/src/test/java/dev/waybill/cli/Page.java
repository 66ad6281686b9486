package dev.waybill.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;

/** A page of the manual. */
record Page(String text) {
    static Page named(String name) throws IOException {
        return new Page(Files.readString(Path.of("../docs", name)));
    }

    /** The contents of its fenced blocks in a language. */
    List<String> blocks(String language) {
        return Pattern.compile("(?sm)^ *```" + language + "\n(.*?)^ *```")
                .matcher(text)
                .results()
                .map(block -> block.group(1))
                .toList();
    }
}
