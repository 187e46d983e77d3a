package io.github.commskit.internal.report;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.report.CatalogueEntry.Trait;
import io.github.commskit.internal.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Some scenarios that did not run to a result, for one reason.
 *
 * @param label a verdict's word, or "slow" or "not selected"
 * @param reason with the next step
 */
record NotChecked(String label, List<String> ids, String reason) {
  private static final Pattern UNDECLARED =
      Pattern.compile("the stack does not declare (`[\\w-]+`)");

  static List<NotChecked> all(Report report) {
    List<NotChecked> groups = new ArrayList<>();
    for (Verdict verdict : List.of(Verdict.SKIPPED, Verdict.UNSUPPORTED)) {
      for (List<Result> alike : report.byReason(verdict)) {
        String reason = alike.get(0).headline();
        groups.add(
            new NotChecked(
                Text.word(verdict),
                alike.stream().map(Result::id).toList(),
                verdict == Verdict.UNSUPPORTED ? withNextStep(reason, report.settings()) : reason));
      }
    }
    Set<String> ran =
        report.results().stream().map(result -> result.entry().id()).collect(Collectors.toSet());
    add(
        groups,
        "not run",
        report.facts().selected().stream().filter(entry -> !ran.contains(entry.id())),
        "the run ended before them");
    List<CatalogueEntry> left = report.facts().unselected();
    add(
        groups,
        "in other shards",
        left.stream().filter(entry -> entry.is(Trait.IN_ANOTHER_SHARD)),
        "see their reports");
    left = left.stream().filter(entry -> !entry.is(Trait.IN_ANOTHER_SHARD)).toList();
    add(
        groups,
        "slow",
        left.stream().filter(entry -> entry.is(Trait.SLOW)),
        "they run when a glob selects them, such as '-Dcomms.scenarios=*'");
    add(
        groups,
        "not selected",
        left.stream().filter(entry -> !entry.is(Trait.SLOW)),
        "`mvn comms:list` shows them, and comms.scenarios selects them");
    return groups;
  }

  private static void add(
      List<NotChecked> groups, String label, Stream<CatalogueEntry> entries, String reason) {
    List<String> ids = entries.map(CatalogueEntry::id).toList();
    if (!ids.isEmpty()) {
      groups.add(new NotChecked(label, ids, reason));
    }
  }

  /** A reason that has a next step gives it after a semicolon. */
  private static String withNextStep(String reason, Settings settings) {
    Matcher undeclared = UNDECLARED.matcher(reason);
    if (reason.contains("; ")) {
      return reason;
    } else if (undeclared.matches() && !settings.command().isEmpty()) {
      return reason
          + "; if it offers that, add its requests to the rank program and "
          + undeclared.group(1)
          + " to `can=`";
    }
    return reason + "; nothing to do, unless the stack is meant to";
  }

  boolean isSkipped() {
    return label.equals(Text.word(Verdict.SKIPPED));
  }

  String line() {
    return ids.size() + " " + label + ": " + reason;
  }
}
