package io.github.commskit.internal.plan;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What follows a step's verb, by the keys of its {@link Slot slots}. */
public record Arguments(Map<String, String> values) {
  public static final Arguments NONE = new Arguments(Map.of());

  /** The key of the job, listener or connection that a step is about. */
  public static final String SUBJECT = "NAME";

  public static Arguments about(String name) {
    return NONE.with(SUBJECT, name);
  }

  static List<Integer> numbersIn(String list) {
    return Stream.of(list.split(",", -1)).map(Integer::valueOf).toList();
  }

  static String textOf(Collection<?> items) {
    return items.stream().map(String::valueOf).collect(Collectors.joining(","));
  }

  public Arguments with(String key, Object value) {
    Map<String, String> more = new HashMap<>(values);
    more.put(key, value instanceof Collection<?> items ? textOf(items) : value.toString());
    return new Arguments(Map.copyOf(more));
  }

  public Arguments withFlag(String key, boolean set) {
    return set ? with(key, "") : this;
  }

  public Arguments without(String key) {
    Map<String, String> fewer = new HashMap<>(values);
    fewer.remove(key);
    return new Arguments(Map.copyOf(fewer));
  }

  public boolean has(String key) {
    return values.containsKey(key);
  }

  public Optional<String> find(String key) {
    return Optional.ofNullable(values.get(key));
  }

  public String text(String key) {
    return find(key).orElseThrow();
  }

  public int number(String key) {
    return Integer.parseInt(text(key));
  }

  public int number(String key, int usual) {
    return has(key) ? number(key) : usual;
  }

  public Optional<List<Integer>> ranks(String key) {
    return find(key).map(Arguments::numbersIn);
  }
}
