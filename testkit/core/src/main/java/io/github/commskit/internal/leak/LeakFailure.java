package io.github.commskit.internal.leak;

import io.github.commskit.FailureKind;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.leak.LeakOrigins.Origin;
import io.github.commskit.internal.process.Symptom;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * Puts a leak into words, and finds its place.
 *
 * @param kept by rank
 */
record LeakFailure(Map<Integer, Resources> kept, Map<Integer, List<Origin>> origins) {
  private static final int SHOWN_LINES = 8;
  private static final int SHOWN_RANKS = 4;
  private static final int KEY_DEPTH = 6;

  StackFailure toFailure(Map<Integer, String> headlines) {
    List<String> parts = new ArrayList<>();
    kept.forEach(
        (rank, things) ->
            parts.add(
                headlines.get(rank)
                    + (parts.size() < SHOWN_RANKS
                        ? details(things, origins.getOrDefault(rank, List.of()))
                        : "")));
    return new Symptom(kept.keySet().iterator().next(), places(), Optional::empty)
        .toFailure(FailureKind.LEAK, String.join("\n", parts));
  }

  /**
   * Such as "20 x tcp 10.0.0.3:40213 <-> 10.0.0.9 CLOSE_WAIT", with the origins of each variety.
   */
  static String details(Resources kept, List<Origin> origins) {
    List<String> lines = new ArrayList<>();
    kept.list().stream()
        .collect(Collectors.groupingBy(Resource::variety, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (variety, alike) -> {
              alike.stream()
                  .collect(
                      Collectors.groupingBy(
                          Resource::detail, LinkedHashMap::new, Collectors.counting()))
                  .entrySet()
                  .stream()
                  .limit(SHOWN_LINES / 2)
                  .forEach(count -> lines.add(count.getValue() + " x " + count.getKey()));
              origins.stream()
                  .filter(origin -> origin.thing().variety().equals(variety))
                  .map(origin -> "  " + verb(origin) + " in " + origin.maker().stack().brief())
                  .distinct()
                  .limit(SHOWN_LINES / 2)
                  .forEach(lines::add);
            });
    if (lines.size() > 2 * SHOWN_LINES) {
      lines.subList(2 * SHOWN_LINES, lines.size()).clear();
      lines.add("and more, listed in ranks.txt");
    }
    return Text.below(lines);
  }

  private static String verb(Origin origin) {
    return switch (origin.thing().kind()) {
      case THREAD, PROCESS -> "started";
      case SHARED_MAPPING -> "mapped";
      case QUEUE_PAIR,
          COMPLETION_QUEUE,
          MEMORY_REGION,
          PROTECTION_DOMAIN,
          CM_ID,
          DEVICE_ALLOCATION,
          PINNED_ALLOCATION,
          GPU_STREAM,
          GPU_EVENT ->
          "made";
      default -> origin.maker().thread().call().equals("accept") ? "accepted" : "opened";
    };
  }

  /**
   * One for each origin, and one for the RDMA objects, which hold each other, with what has no
   * origin. A thread that stays with something else is the same fault.
   */
  private List<Place> places() {
    List<Origin> all =
        origins.values().stream()
            .flatMap(List::stream)
            .sorted(
                Comparator.comparing((Origin origin) -> origin.thing().kind())
                    .thenComparing(origin -> origin.maker().stack().key(KEY_DEPTH)))
            .toList();
    List<Origin> notThreads =
        all.stream().filter(origin -> origin.thing().kind() != Resource.Kind.THREAD).toList();
    Map<String, Place> places = new LinkedHashMap<>();
    Map<Boolean, List<Origin>> byDevice =
        (notThreads.isEmpty() ? all : notThreads)
            .stream()
                .collect(
                    Collectors.partitioningBy(origin -> origin.thing().kind().isOnAnRdmaDevice()));
    for (Origin origin : byDevice.getOrDefault(false, List.of())) {
      Place place = placeOf(origin);
      places.putIfAbsent(place.key() + place.detail(), place);
    }
    List<Resource.Kind> rest =
        kept.values().stream()
            .flatMap(things -> things.list().stream())
            .filter(
                thing ->
                    all.isEmpty() || thing.handle().isEmpty() || thing.kind().isOnAnRdmaDevice())
            .map(Resource::kind)
            .sorted()
            .distinct()
            .toList();
    // An id holds its queue pair, and is left out so that the key stays what stored reports have.
    String key =
        rest.stream()
            .filter(kind -> kind != Resource.Kind.CM_ID || rest.size() == 1)
            .map(Resource.Kind::noun)
            .collect(Collectors.joining(", "));
    List<Place> ofObjects =
        byDevice.getOrDefault(true, List.of()).stream().map(LeakFailure::placeOf).toList();
    if (!ofObjects.isEmpty()) {
      places.put(
          key,
          new Place(
              key,
              ofObjects.get(0).code(),
              ofObjects.get(0).sources(),
              ofObjects.stream()
                  .map(place -> place.key() + place.detail())
                  .distinct()
                  .collect(Collectors.joining(" "))));
    } else if (!key.isEmpty()) {
      places.put(key, Place.withoutCode(key));
    }
    return List.copyOf(places.values());
  }

  private static Place placeOf(Origin origin) {
    Resource.Kind kind = origin.thing().kind();
    return origin
        .maker()
        .stack()
        .callersPlace(
            KEY_DEPTH,
            (kind == Resource.Kind.EVENT_DESCRIPTOR || kind == Resource.Kind.CM_ID
                    ? "keeps an "
                    : "keeps a ")
                + kind.noun()
                + " "
                + verb(origin)
                + " in");
  }
}
