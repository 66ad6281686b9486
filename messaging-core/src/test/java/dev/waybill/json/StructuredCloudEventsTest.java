package dev.waybill.json;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.waybill.CodecException;
import dev.waybill.EncodedMessage;
import dev.waybill.Header;
import dev.waybill.Topic;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StructuredCloudEventsTest {
    private static final Topic<byte[]> TOPIC = Topic.bytes("orders");
    private static final String REQUIRED = "\"specversion\":\"1.0\",\"id\":\"e-1\",\"source\":\"/shop\",\"type\":\"t\"";

    @Test
    void movesTheAttributesIntoHeaders() {
        byte[] key = {1, 2};
        String event = "{" + REQUIRED + ",\"dataversion\":2,\"urgent\":true,\"subject\":null,\"data\":{\"n\": 1.10}}";
        List<Header> headers = List.of(
                Header.of("Content-Type", "application/cloudevents+json"),
                Header.of("tenant", "a"),
                Header.of("ce_subject", "stale"),
                new Header("tenant", null));

        assertThat(StructuredCloudEvents.toBinary(new EncodedMessage(TOPIC, "0", key, event.getBytes(UTF_8), headers)))
                .isEqualTo(new EncodedMessage(
                        TOPIC,
                        "e-1",
                        key,
                        "{\"n\": 1.10}".getBytes(UTF_8),
                        List.of(
                                Header.of("tenant", "a"),
                                new Header("tenant", null),
                                Header.of("ce_specversion", "1.0"),
                                Header.of("ce_id", "e-1"),
                                Header.of("ce_source", "/shop"),
                                Header.of("ce_type", "t"),
                                Header.of("ce_dataversion", "2"),
                                Header.of("ce_urgent", "true"),
                                Header.of("content-type", "application/json"))));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            "data":"a\\nb"                                                 | application/json          | "a\\nb"
            "data":1e999                                                   | application/json          | 1e999
            "data":"a","datacontenttype":"Text/JSON; v=1"                  | Text/JSON; v=1            | "a"
            "datacontenttype":"application/vnd.shop+json","data":[1]       | application/vnd.shop+json | [1]
            "data":"<a b=\\"\\u00e9\\"/>","datacontenttype":"text/xml"     | text/xml                  | <a b="é"/>
            "data":"1","datacontenttype":"application/json-seq"            | application/json-seq      | 1
            "data_base64":"aGk=","datacontenttype":"image/png","data":null | image/png                 | hi
            "data":null                                                    | application/json          |
            "subject":"nothing"                                            | application/json          |
            """)
    void findsTheBody(String members, String contentType, String body) {
        EncodedMessage binary = toBinary(("{" + REQUIRED + "," + members + "}").getBytes(UTF_8));
        assertThat(binary.body()).isEqualTo(body == null ? null : body.getBytes(UTF_8));
        assertThat(binary.headers()).contains(Header.of("content-type", contentType));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ''                                                       | not a JSON object
            "text"                                                   | not a JSON object
            [{@}]                                                    | batch
            {@                                                       | malformed at line 1
            {@,"data":{"a":tru}}                                     | malformed at line 1
            {@}{}                                                    | follows the event
            {@,"id":"again"}                                         | "id" twice
            {"id":"1","source":"s","type":"t"}                       | no "specversion"
            {"specversion":"0.3","id":"1","source":"s","type":"t"}   | only 1.0
            {"specversion":"1.0","id":"","source":"s","type":"t"}    | no "id"
            {"specversion":"1.0","id":1,"source":"s","type":"t"}     | "id" is not a string
            {"specversion":"1.0","id":"1","type":"t"}                | no "source"
            {"specversion":"1.0","id":"1","source":"s","type":null}  | no "type"
            {@,"Bad\\nName":"x"}                                     | "Bad\\u000aName"
            {@,"nested":{}}                                          | "nested" is an object
            {@,"subject":"\\ud800"}                                  | half a surrogate pair
            {@,"data":1,"data_base64":""}                            | both
            {@,"data_base64":"*"}                                    | not Base64
            {@,"data_base64":1}                                      | not a string
            {@,"data":{},"datacontenttype":"text/xml"}               | must be a string
            """)
    void refusesWhatIsMalformed(String event, String cause) {
        assertThatThrownBy(() -> toBinary(event.replace("@", REQUIRED).getBytes(UTF_8)))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining(cause);
    }

    @Test
    void refusesNoBodyAnotherEncodingAndDeepNesting() {
        assertThatThrownBy(() -> toBinary(null)).hasMessageContaining("no body");
        assertThatThrownBy(() -> toBinary(("{" + REQUIRED + "}").getBytes(UTF_16BE)))
                .hasMessageContaining("not UTF-8");
        assertThatThrownBy(() -> toBinary(("{\"data\":" + "[".repeat(100_000)).getBytes(UTF_8)))
                .isInstanceOf(CodecException.class)
                .hasMessageContaining("nesting depth");
    }

    private static EncodedMessage toBinary(byte[] event) {
        return StructuredCloudEvents.toBinary(new EncodedMessage(TOPIC, "0", null, event, List.of()));
    }
}
