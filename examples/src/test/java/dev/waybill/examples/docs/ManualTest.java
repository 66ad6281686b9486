package dev.waybill.examples.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Every Java block in the manual is code that the tests in the package {@code manual} compile and run. */
class ManualTest {
    private static final Path ROOT = Path.of("..");

    @TestFactory
    Stream<DynamicTest> everyJavaBlockEqualsItsSnippet() throws IOException {
        Snippets snippets = new Snippets();
        for (Path source : files(Path.of("src/test/java/dev/waybill/examples/manual"), Integer.MAX_VALUE, ".java")) {
            snippets.add(source.toString(), Files.readAllLines(source));
        }
        List<Path> pages = new ArrayList<>(files(ROOT, 1, "README.md"));
        pages.addAll(files(ROOT.resolve("docs"), Integer.MAX_VALUE, ".md"));
        assertThat(pages).isNotEmpty();
        return pages.stream().map(page -> dynamicTest(ROOT.relativize(page).toString(), () -> check(page, snippets)));
    }

    private static void check(Path page, Snippets snippets) throws IOException {
        String name = ROOT.relativize(page).toString();
        List<String> filled = snippets.fill(name, Files.readAllLines(page));
        if (Boolean.getBoolean("waybill.updateDocs")) {
            Files.write(page, filled);
        }
        assertThat(page)
                .as("%s, which `scripts/test examples -Dwaybill.updateDocs=true` brings up to date", name)
                .hasContent(String.join("\n", filled));
    }

    private static List<Path> files(Path directory, int depth, String ending) throws IOException {
        try (Stream<Path> all = Files.walk(directory, depth)) {
            return all.filter(file -> file.toString().endsWith(ending)).sorted().toList();
        }
    }
}
