package io.github.commskit.internal.settings;

import io.github.commskit.internal.KitException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Which scenarios run.
 *
 * @param shard this run's share, from 1 to {@code shards}
 */
public record Selection(List<IdPattern> includes, List<IdPattern> excludes, int shard, int shards) {
  private static final Pattern SHARD = Pattern.compile("(\\d{1,4}) */ *(\\d{1,4})");

  static Selection of(List<String> globs, Optional<String> share) {
    Matcher parts = SHARD.matcher(share.orElse("1/1"));
    int shard = parts.matches() ? Integer.parseInt(parts.group(1)) : 0;
    if (shard == 0 || shard > Integer.parseInt(parts.group(2))) {
      throw new KitException(
          "comms.shard must be i/n with i from 1 to n, such as 2/3, not `"
              + share.orElse("")
              + "`");
    }
    return new Selection(
        globs.stream().filter(glob -> !glob.startsWith("!")).map(IdPattern::new).toList(),
        globs.stream()
            .filter(glob -> glob.startsWith("!"))
            .map(glob -> new IdPattern(glob.substring(1).strip()))
            .toList(),
        shard,
        Integer.parseInt(parts.group(2)));
  }

  /** A slow scenario runs only when a glob asks for it. */
  public boolean takes(List<String> names, boolean slow) {
    List<IdPattern> methods = includes.stream().map(IdPattern::ofMethod).toList();
    return (includes.isEmpty() ? !slow : anyMatch(methods, names)) && !anyMatch(excludes, names);
  }

  /** For one run of a parameterized test whose method is taken. */
  public boolean takesInvocation(List<String> names) {
    return (includes.isEmpty() || anyMatch(includes, names)) && !anyMatch(excludes, names);
  }

  /** Deals the items out in turn, which spreads each family's cost over the shards. */
  public <T> List<T> share(List<T> items) {
    return IntStream.range(0, items.size())
        .filter(index -> index % shards == shard - 1)
        .mapToObj(items::get)
        .toList();
  }

  private static boolean anyMatch(List<IdPattern> patterns, List<String> names) {
    return patterns.stream().anyMatch(pattern -> names.stream().anyMatch(pattern::matches));
  }
}
