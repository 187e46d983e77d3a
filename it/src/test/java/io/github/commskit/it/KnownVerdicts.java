package io.github.commskit.it;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.SoftAssertions;

/** What releases of a real stack were measured to do, one scenario in each row. */
record KnownVerdicts(List<Row> rows) {
  /**
   * @param words what the message must hold
   */
  record Row(String id, String verdict, List<String> words) {}

  /** Reads lines of "id | releases | verdict | word | ...", and keeps those about one release. */
  static KnownVerdicts of(String release, String table) {
    return new KnownVerdicts(
        table
            .lines()
            .map(line -> Stream.of(line.split("\\|")).map(String::strip).toList())
            .filter(cells -> cells.get(1).equals("all") || cells.get(1).contains(release))
            .map(cells -> new Row(cells.get(0), cells.get(2), cells.subList(3, cells.size())))
            .toList());
  }

  Outcome assertHoldFor(Build build) {
    String ids = rows.stream().map(Row::id).collect(Collectors.joining(","));
    Outcome outcome = build.with("scenarios", ids + (ids.contains("@") ? "" : ",!*@*")).verify();
    SoftAssertions.assertSoftly(
        all ->
            rows.forEach(
                row ->
                    all.check(
                        () ->
                            outcome.assertVerdict(
                                row.id(), row.verdict(), row.words().toArray(String[]::new)))));
    return outcome;
  }
}
