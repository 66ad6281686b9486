package dev.waybill.examples.docs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Lines are separated by {@code /} in pages, and by {@code ,} in sources. */
class SnippetsTest {
    private static final String SOURCE =
            "x,  // snippet: a,  if (b),,    // snippet: b,    c();,    // end snippet,  // end snippet";

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            <!-- snippet: a -->/```java/```/text          | <!-- snippet: a -->/```java/if (b)//  c();/```/text
            <!-- snippet: b -->/ ~~~ Java/ stale();/ ~~~  | <!-- snippet: b -->/ ~~~ Java/ c();/ ~~~
            <!-- snippet: b -->/```java/    c();/```      | <!-- snippet: b -->/```java/    c();/```
            ````md/```java/shown();/```/````              | ````md/```java/shown();/```/````
            """)
    void fillsJavaBlocksFromTheirRegions(String page, String filled) {
        assertThat(String.join("/", fill(SOURCE, page))).isEqualTo(filled);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ```java/c();/```                      | page:1: a Java block needs
            <!-- snippet: b -->//```java/c();/``` | page:3: a Java block needs
            <!-- snippet: z -->/```java/```       | no test has // snippet: z
            <!-- snippet: b -->/```java/c();      | never ends
            """)
    void refusesABlockThatItCannotCheck(String page, String problem) {
        assertThatThrownBy(() -> fill(SOURCE, page)).hasMessageContaining(problem);
    }

    @Test
    void refusesBrokenRegions() {
        assertThatThrownBy(() -> fill(SOURCE + "," + SOURCE, "")).hasMessageContaining("a is defined twice");
        assertThatThrownBy(() -> fill("// snippet: a", "")).hasMessageContaining("never ends");
        assertThatThrownBy(() -> fill("// end snippet", "")).hasMessageContaining("never began");
    }

    private static List<String> fill(String source, String page) {
        Snippets snippets = new Snippets();
        snippets.add("source", List.of(source.split(",", -1)));
        return snippets.fill("page", List.of(page.split("/", -1)));
    }
}
