package io.github.commskit.internal.leak;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.leak.Resource.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Some things that a rank holds, and arithmetic on them. */
public record Resources(List<Resource> list) {
  static final Resources NONE = new Resources(List.of());

  Resources where(Predicate<Resource> wanted) {
    return new Resources(list.stream().filter(wanted).toList());
  }

  /** Sockets and RDMA objects, of which one is a leak. */
  Resources strict() {
    return where(resource -> resource.kind().oneIsALeak);
  }

  /** Threads, files and the like, which are a leak only if they go on growing. */
  Resources lenient() {
    return where(resource -> !resource.kind().oneIsALeak);
  }

  /**
   * The mappings and descriptors of a device are parts of its objects, if any of those are here.
   */
  Resources withoutPartsOfRdmaObjects() {
    return hasAnRdmaObject() ? where(resource -> !resource.isOfAnRdmaDevice()) : this;
  }

  boolean hasAnRdmaObject() {
    return list.stream().anyMatch(resource -> resource.kind().isOnAnRdmaDevice());
  }

  /** What is here and not there, by identity. */
  Resources notIn(Resources other) {
    Set<String> known = other.list.stream().map(Resource::identity).collect(Collectors.toSet());
    return where(resource -> !known.contains(resource.identity()));
  }

  /** What is here and also there, by identity. */
  Resources alsoIn(Resources other) {
    return notIn(notIn(other));
  }

  /** Takes out one thing for each thing of the same variety in the other. */
  Resources less(Resources allowance) {
    List<String> varieties =
        new ArrayList<>(allowance.list.stream().map(Resource::variety).toList());
    List<Resource> rest = new ArrayList<>();
    for (Resource resource : list) {
      if (!varieties.remove(resource.variety())) {
        rest.add(resource);
      }
    }
    return new Resources(rest);
  }

  Resources plus(Resources other) {
    return new Resources(Stream.concat(list.stream(), other.notIn(this).list.stream()).toList());
  }

  Set<String> varieties() {
    return list.stream().map(Resource::variety).collect(Collectors.toSet());
  }

  boolean isEmpty() {
    return list.isEmpty();
  }

  /** Such as "20 sockets and 1 thread". */
  String totals() {
    Map<Kind, Long> counts =
        withoutPartsOfRdmaObjects().list.stream()
            .collect(Collectors.groupingBy(Resource::kind, TreeMap::new, Collectors.counting()));
    return counts.isEmpty()
        ? "0"
        : counts.entrySet().stream()
            .map(count -> Text.count(count.getValue(), count.getKey().noun()))
            .collect(Collectors.joining(" and "));
  }
}
