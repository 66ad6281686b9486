package dev.waybill.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What a command left behind. */
record Outcome(int code, String out, String err) {
    Outcome expect(Exit exit) {
        assertThat(code).as("the exit code, after:%n%s%s", out, err).isEqualTo(exit.code());
        assertThat(err).doesNotContain("\tat ");
        return this;
    }

    /** The output of a command that succeeded. */
    String ok() {
        return expect(Exit.OK).out;
    }

    JsonNode json() {
        return JsonMapper.shared().readTree(ok());
    }

    List<JsonNode> records() {
        return ok().lines().map(JsonMapper.shared()::readTree).toList();
    }

    /** The complaint of a command that failed so. */
    String error(Exit exit) {
        return expect(exit).err;
    }
}
