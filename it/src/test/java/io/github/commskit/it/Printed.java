package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Copies text from a build's console, as a user would. */
final class Printed {
  private Printed() {}

  static String replay(Outcome outcome, String id) {
    return match(outcome, "replay: +(.*-Dcomms.scenarios=" + Pattern.quote(id) + ".*)");
  }

  /** The pattern's first group. */
  static String match(Outcome outcome, String pattern) {
    Matcher found = Pattern.compile(pattern).matcher(outcome.log());
    assertThat(found.find()).as("%s in:%n%s", pattern, outcome.log()).isTrue();
    return found.group(1);
  }
}
