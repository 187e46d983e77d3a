package io.github.commskit.internal.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one run of a plan has done, and what that tells the next run. */
final class Journal {
  private final Map<Request, Forecast.Key> keys = new HashMap<>();
  private final Set<Forecast.Key> givenUp = new HashSet<>();
  private final Set<Forecast.Key> answeredInDoubt = new HashSet<>();
  private final Set<Forecast.Key> awaited = new HashSet<>();
  private final List<String> trace = new ArrayList<>();
  private int position;

  void nextStep() {
    position++;
  }

  Forecast.Key begun(Request request) {
    Forecast.Key key = new Forecast.Key(position, request.rank, request.verb());
    keys.put(request, key);
    return key;
  }

  void givenUp(Request request) {
    givenUp.add(keys.get(request));
  }

  void answeredInDoubt(Request request) {
    answeredInDoubt.add(keys.get(request));
  }

  void awaited(Request request) {
    awaited.add(keys.get(request));
  }

  void trace(String event) {
    trace.add(event);
  }

  List<String> trace() {
    return Collections.unmodifiableList(trace);
  }

  Forecast forecast() {
    // A short timeout only saves time, and must not be why a plan's expectation fails.
    boolean patient = !awaited.isEmpty();
    return new Forecast(
        Stream.concat(givenUp.stream(), answeredInDoubt.stream().filter(key -> !patient))
            .filter(key -> !awaited.contains(key))
            .collect(Collectors.toSet()),
        patient);
  }
}
