package io.github.commskit.wire.protocol;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * The {@code key=value} pairs of a line, in order. Immutable, but byte arrays are shared and not
 * copied. The getters throw {@link MalformedLineException} for a value that is missing or unfit.
 */
public final class Fields {
  public static final Fields NONE = new Fields(new LinkedHashMap<>());

  private final Map<String, Value> values;

  Fields(Map<String, Value> values) {
    this.values = values;
  }

  public Fields with(String key, String text) {
    byte[] bytes = text.getBytes(StandardCharsets.UTF_8);
    for (byte character : bytes) {
      if (character >= 0 && character <= ' ') {
        throw new MalformedLineException("`" + key + "=` cannot hold white space: `" + text + "`");
      }
    }
    return put(key, Value.ofText(bytes, 0, bytes.length));
  }

  public Fields with(String key, long number) {
    return with(key, Long.toString(number));
  }

  public Fields with(String key, byte[] bytes) {
    return put(key, Value.ofBytes(bytes));
  }

  /** Adds a comma list. */
  public Fields with(String key, Collection<?> items) {
    List<String> texts = new ArrayList<>();
    for (Object item : items) {
      texts.add(item.toString());
    }
    return with(key, String.join(",", texts));
  }

  /** Adds all pairs of the other. */
  public Fields with(Fields other) {
    Map<String, Value> more = new LinkedHashMap<>(values);
    more.putAll(other.values);
    return new Fields(more);
  }

  private Fields put(String key, Value value) {
    Map<String, Value> more = new LinkedHashMap<>(values);
    more.put(key, value);
    return new Fields(more);
  }

  public Set<String> keys() {
    return Collections.unmodifiableSet(values.keySet());
  }

  public boolean has(String key) {
    return values.containsKey(key);
  }

  public Optional<String> find(String key) {
    return has(key) ? Optional.of(text(key)) : Optional.empty();
  }

  public String text(String key) {
    return get(key).text();
  }

  public byte[] bytes(String key) {
    return get(key).bytes(key);
  }

  public int integer(String key) {
    return parseInteger(key, get(key).toString());
  }

  /** Reads a number that must lie between the bounds, both included. */
  public int integer(String key, int least, int most) {
    int value = integer(key);
    if (value < least || value > most) {
      String range = most == Integer.MAX_VALUE ? "at least " + least : least + " to " + most;
      throw new MalformedLineException("`" + key + "=" + value + "` must be " + range);
    }
    return value;
  }

  /** Reads a comma list; a missing key gives an empty one. */
  public List<String> list(String key) {
    String text = find(key).orElse("");
    return text.isEmpty() ? List.of() : List.of(text.split(",", -1));
  }

  /** Reads a comma list of numbers; a missing key gives an empty one. */
  public List<Integer> integers(String key) {
    List<Integer> numbers = new ArrayList<>();
    for (String item : list(key)) {
      numbers.add(parseInteger(key, item));
    }
    return numbers;
  }

  private static int parseInteger(String key, String text) {
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw new MalformedLineException("`" + key + "=` needs a whole number, not `" + text + "`");
    }
  }

  private Value get(String key) {
    Value value = values.get(key);
    if (value == null) {
      throw new MalformedLineException("`" + key + "=` is missing");
    }
    return value;
  }

  /** Writes the head, the pairs and a line feed, then flushes. */
  void writeLine(String head, OutputStream out) throws IOException {
    out.write(head.getBytes(StandardCharsets.UTF_8));
    for (Map.Entry<String, Value> pair : values.entrySet()) {
      out.write((" " + pair.getKey() + "=").getBytes(StandardCharsets.UTF_8));
      pair.getValue().writeTo(out);
    }
    out.write('\n');
    out.flush();
  }

  /** The pairs, each after a space, with long values cut short. */
  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (Map.Entry<String, Value> pair : values.entrySet()) {
      text.append(' ').append(pair.getKey()).append('=').append(pair.getValue());
    }
    return text.toString();
  }
}
