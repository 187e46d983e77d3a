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
import java.util.stream.Stream;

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
    kept.withoutPartsOfRdmaObjects().list().stream()
        .collect(Collectors.groupingBy(Resource::variety, LinkedHashMap::new, Collectors.toList()))
        .values()
        .forEach(
            alike -> {
              Map<String, Long> counts =
                  alike.stream()
                      .collect(
                          Collectors.groupingBy(
                              Resource::detail, LinkedHashMap::new, Collectors.counting()));
              counts.entrySet().stream()
                  .limit(SHOWN_LINES / 2)
                  .forEach(count -> lines.add(count.getValue() + " x " + count.getKey()));
              long unlisted =
                  counts.values().stream().skip(SHOWN_LINES / 2).mapToLong(count -> count).sum();
              if (unlisted > 0) {
                lines.add("and " + unlisted + " more, listed in ranks.txt");
              }
              Text.atMost(
                      SHOWN_LINES / 2,
                      origins.stream()
                          .filter(origin -> standsFor(origin.thing(), alike.get(0), kept))
                          .map(
                              origin ->
                                  verb(origin)
                                      + " in "
                                      + origin.maker().stack().brief()
                                      + (kept.varieties().contains(origin.thing().variety())
                                          ? ""
                                          : "; the traced run left it in another state"))
                          .distinct()
                          .toList(),
                      " origins, in stacks.txt")
                  .forEach(line -> lines.add("  " + line));
            });
    return Text.below(
        Text.atMost(2 * SHOWN_LINES, lines, " lines; ranks.txt lists all that is kept"));
  }

  /** The traced run's connection may have ended the other way. */
  private static boolean standsFor(Resource traced, Resource thing, Resources kept) {
    return kept.varieties().contains(traced.variety())
        ? traced.variety().equals(thing.variety())
        : thing.isEndedByItsPeer();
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
    Resources things =
        kept.values().stream()
            .reduce(
                Resources.NONE,
                (some, more) ->
                    new Resources(
                        Stream.concat(some.list().stream(), more.list().stream()).toList()));
    List<Place> objects = new ArrayList<>();
    List<Place> theirParts = new ArrayList<>();
    for (Origin origin : notThreads.isEmpty() ? all : notThreads) {
      Place place = placeOf(origin);
      if (origin.thing().kind().isOnAnRdmaDevice()) {
        objects.add(place);
      } else if (origin.thing().isOfAnRdmaDevice() && things.hasAnRdmaObject()) {
        theirParts.add(place);
      } else {
        places.putIfAbsent(place.key() + place.detail(), place);
      }
    }
    // The key is one that stored reports have for this leak. They know no RDMA CM id, and no
    // object's origin.
    boolean untraced = all.stream().allMatch(origin -> origin.thing().kind().isOnAnRdmaDevice());
    String kinds =
        things.list().stream()
            .filter(
                thing -> untraced || thing.handle().isEmpty() || thing.kind().isOnAnRdmaDevice())
            .map(Resource::kind)
            .filter(kind -> kind != Resource.Kind.CM_ID)
            .sorted()
            .distinct()
            .map(Resource.Kind::noun)
            .collect(Collectors.joining(", "));
    String key =
        theirParts.stream()
            .map(Place::key)
            .findFirst()
            .orElse(
                kinds.isEmpty() && things.hasAnRdmaObject() ? Resource.Kind.CM_ID.noun() : kinds);
    List<Place> lines = objects.isEmpty() ? theirParts : objects;
    if (!key.isEmpty()) {
      places.put(
          key,
          lines.isEmpty()
              ? Place.withoutCode(key)
              : new Place(
                  key,
                  lines.get(0).code(),
                  lines.get(0).sources(),
                  lines.stream()
                      .map(place -> place.key() + place.detail())
                      .distinct()
                      .collect(Collectors.joining(" "))));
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
