package io.github.commskit.internal.settings;

import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A glob over scenario ids, in which {@code *} matches any characters. One that names no transport
 * covers them all, and a class's name covers its methods and its nested classes.
 */
public record IdPattern(String glob) {
  private static final String MARKS = "[@#$";

  public boolean matches(String id) {
    // A long list of ids is matched against the whole catalogue, and most differ at once.
    int star = glob.indexOf('*');
    if (!id.regionMatches(0, glob, 0, star < 0 ? glob.length() : star)) {
      return false;
    }
    Pattern pattern =
        Pattern.compile(
            Arrays.stream(glob.split("\\*", -1))
                .map(Pattern::quote)
                .collect(Collectors.joining(".*")));
    return IntStream.rangeClosed(1, id.length())
        .filter(end -> end == id.length() || MARKS.indexOf(id.charAt(end)) >= 0)
        .anyMatch(end -> pattern.matcher(id).region(0, end).matches());
  }

  /** For the id of one run of a parameterized test, such as {@code A#b[2]}, that of its method. */
  public IdPattern ofMethod() {
    return glob.endsWith("]") ? new IdPattern(glob.replaceFirst("\\[[\\d*]+]$", "")) : this;
  }
}
