package dev.waybill;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * What must exist on a broker, and what a service must be allowed, for it to run with provisioning off. Everything is
 * in the broker's own words, and a {@code *} in a name stands for a part that is only known at run time.
 *
 * @param resources in an order in which they can be created, each once
 * @param permissions each once
 */
public record Plan(List<Resource> resources, List<Permission> permissions) {
    /** Copies the lists without their repeats. */
    public Plan {
        resources = resources.stream().distinct().toList();
        permissions = permissions.stream().distinct().toList();
    }

    /** This plan and another together. */
    public Plan and(Plan other) {
        return new Plan(
                Stream.concat(resources.stream(), other.resources.stream()).toList(),
                Stream.concat(permissions.stream(), other.permissions.stream()).toList());
    }

    /**
     * Something to create.
     *
     * @param kind such as {@code topic} or {@code queue}
     * @param name its native name
     * @param settings what Waybill would create it with
     */
    public record Resource(String kind, String name, Map<String, String> settings) {
        /** Copies the map, in order. */
        public Resource {
            settings = Collections.unmodifiableMap(new TreeMap<>(settings));
        }
    }

    /**
     * Something to allow.
     *
     * @param right such as {@code Write}
     * @param on what it applies to, such as {@code topic orders}
     */
    public record Permission(String right, String on) {}
}
