package io.github.commskit.internal.settings;

import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A glob over scenario ids, in which {@code *} matches any characters. One that names no transport
 * covers them all, and a class's name covers its methods.
 */
public record IdPattern(String glob) {
  public boolean matches(String id) {
    Pattern pattern =
        Pattern.compile(
            Arrays.stream(glob.split("\\*", -1))
                .map(Pattern::quote)
                .collect(Collectors.joining(".*")));
    return Stream.of(id, before(id, '['), before(id, '@'), before(id, '#'))
        .anyMatch(form -> pattern.matcher(form).matches());
  }

  private static String before(String id, char mark) {
    return id.indexOf(mark) < 0 ? id : id.substring(0, id.indexOf(mark));
  }
}
