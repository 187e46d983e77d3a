package io.github.commskit.internal.report;

import io.github.commskit.ProtocolBreach;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.evidence.ScenarioRecord;
import io.github.commskit.internal.runtime.SwitchedOffException;
import io.github.commskit.internal.settings.Secrets;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * One scenario's end.
 *
 * @param id the entry's, or that of one of its runs if JUnit repeats it
 * @param trace the stack trace of a failure or an error, else empty
 * @param switchedOff whether it was skipped because the user said so
 */
public record Result(
    String id,
    CatalogueEntry entry,
    Verdict verdict,
    String message,
    String trace,
    boolean switchedOff,
    ScenarioRecord record) {
  /** The message is what was thrown, if anything, and then the scenario's notes. */
  public static Result of(
      String id,
      CatalogueEntry entry,
      Optional<Throwable> thrown,
      ScenarioRecord record,
      Secrets secrets) {
    Verdict verdict = thrown.map(Verdict::of).orElse(Verdict.PASSED);
    StringWriter trace = new StringWriter();
    thrown
        .filter(cause -> verdict.breaksBuild())
        .ifPresent(cause -> cause.printStackTrace(new PrintWriter(trace)));
    String message =
        secrets.hide(
            thrown
                .map(cause -> messageOf(cause) + Text.below(record.notes()))
                .orElse(String.join("\n", record.notes())));
    List<Failure> failures =
        verdict != Verdict.FAILED
            ? List.of()
            : record.failures().isEmpty()
                ? List.of(Failure.of(thrown.orElseThrow(), message))
                : record.failures();
    return new Result(
        id,
        entry,
        verdict,
        Text.printable(message),
        Text.printable(secrets.hide(trace.toString())),
        thrown.filter(SwitchedOffException.class::isInstance).isPresent(),
        new ScenarioRecord(
            record.took(),
            record.events(),
            record.notes(),
            failures.stream()
                .map(
                    failure ->
                        new Failure(
                            failure.kind(),
                            Text.printable(secrets.hide(failure.message())),
                            failure.place()))
                .toList()));
  }

  /** The kit's own messages stand alone; any other exception needs its type to be understood. */
  public static String messageOf(Throwable thrown) {
    boolean standsAlone =
        thrown.getMessage() != null
            && (thrown instanceof KitException
                || thrown instanceof ProtocolBreach
                || Verdict.of(thrown) != Verdict.ERROR);
    return Text.printable(standsAlone ? String.valueOf(thrown.getMessage()) : thrown.toString())
        .strip();
  }

  /** Gives it another verdict, and a line that says why unless that is empty. */
  Result as(Verdict other, String remark) {
    return new Result(
        id,
        entry,
        other,
        message + Text.below(remark.isEmpty() ? List.of() : List.of(remark)),
        trace,
        switchedOff,
        record);
  }

  /** The worst first; none unless it has failed. */
  List<Failure> failures() {
    return record.failures();
  }

  List<String> findingIds() {
    return failures().stream().map(Failure::findingId).distinct().toList();
  }

  String headline() {
    return headlineOf(message);
  }

  /** The first line, without a last clause that only announces the lines below. */
  static String headlineOf(String message) {
    return message.lines().findFirst().orElse("").replaceFirst(";[^;]*:$", "");
  }

  Duration took() {
    return record.took();
  }

  double seconds() {
    return took().toMillis() / 1000.0;
  }
}
