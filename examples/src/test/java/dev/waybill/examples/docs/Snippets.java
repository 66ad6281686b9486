package dev.waybill.examples.docs;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The marked regions of the manual's tests, and the pages' Java blocks that show them. */
final class Snippets {
    private static final Pattern REGION = Pattern.compile("\\s*// snippet: (\\S+)\\s*");
    private static final Pattern MARKER = Pattern.compile("\\s*<!-- snippet: (\\S+) -->\\s*");
    private static final Pattern FENCE = Pattern.compile("([\\s>]*)(`{3,}|~{3,})\\s*(\\w*)[^`]*");

    private final Map<String, List<String>> regions = new HashMap<>();

    /** Takes in a source file's regions. A region may hold others, whose markers it leaves out. */
    void add(String file, List<String> source) {
        List<String> open = new ArrayList<>();
        for (String line : source) {
            Matcher start = REGION.matcher(line);
            if (start.matches()) {
                require(
                        regions.put(start.group(1), new ArrayList<>()) == null,
                        file,
                        start.group(1) + " is defined twice");
                open.add(start.group(1));
            } else if (line.strip().equals("// end snippet")) {
                require(!open.isEmpty(), file, "a snippet ends that never began");
                open.remove(open.size() - 1);
            } else {
                open.forEach(name -> regions.get(name).add(line));
            }
        }
        require(open.isEmpty(), file, open + " never ends");
    }

    /** The page with each Java block that differs from its region replaced by it. */
    List<String> fill(String file, List<String> page) {
        List<String> filled = new ArrayList<>();
        for (int at = 0; at < page.size(); at++) {
            filled.add(page.get(at));
            Matcher fence = FENCE.matcher(page.get(at));
            if (fence.matches()) {
                String where = file + ":" + (at + 1);
                int end = endOfBlock(where, page, at, fence.group(2));
                List<String> block = page.subList(at + 1, end);
                if (fence.group(3).equalsIgnoreCase("java")) {
                    List<String> region = region(where, at == 0 ? "" : page.get(at - 1));
                    block = dedent(block).equals(region) ? block : indent(region, fence.group(1));
                }
                filled.addAll(block);
                filled.add(page.get(end));
                at = end;
            }
        }
        return filled;
    }

    private List<String> region(String where, String lineBefore) {
        Matcher marker = MARKER.matcher(lineBefore);
        require(marker.matches(), where, "a Java block needs <!-- snippet: NAME --> on the line before it");
        require(regions.containsKey(marker.group(1)), where, "no test has // snippet: " + marker.group(1));
        return dedent(regions.get(marker.group(1)));
    }

    private static int endOfBlock(String where, List<String> page, int start, String fence) {
        Pattern closing = Pattern.compile("[\\s>]*" + fence + "+\\s*");
        int end = start + 1;
        while (end < page.size() && !closing.matcher(page.get(end)).matches()) {
            end++;
        }
        require(end < page.size(), where, "the block never ends");
        return end;
    }

    private static List<String> dedent(List<String> lines) {
        return String.join("\n", lines).stripTrailing().stripIndent().lines().toList();
    }

    private static List<String> indent(List<String> lines, String margin) {
        return lines.stream().map(line -> (margin + line).stripTrailing()).toList();
    }

    private static void require(boolean holds, String where, String problem) {
        if (!holds) {
            throw new AssertionError(where + ": " + problem + ".");
        }
    }
}
