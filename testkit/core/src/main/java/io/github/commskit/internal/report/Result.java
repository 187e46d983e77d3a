package io.github.commskit.internal.report;

import io.github.commskit.ProtocolBreach;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;

/**
 * One scenario's end.
 *
 * @param trace the stack trace of a failure or an error, else empty
 */
public record Result(
    String id, String className, Verdict verdict, Duration took, String message, String trace) {
  public static Result passed(String id, String className, Duration took) {
    return new Result(id, className, Verdict.PASSED, took, "", "");
  }

  public static Result thrown(String id, String className, Duration took, Throwable thrown) {
    Verdict verdict = Verdict.of(thrown);
    StringWriter trace = new StringWriter();
    if (verdict.breaksBuild()) {
      thrown.printStackTrace(new PrintWriter(trace));
    }
    return new Result(
        id, className, verdict, took, messageOf(thrown), Text.printable(trace.toString()));
  }

  /** The kit's own messages stand alone; any other exception needs its type to be understood. */
  public static String messageOf(Throwable thrown) {
    boolean speaksForItself =
        thrown.getMessage() != null
            && (thrown instanceof KitException
                || thrown instanceof ProtocolBreach
                || Verdict.of(thrown) != Verdict.ERROR);
    return Text.printable(speaksForItself ? String.valueOf(thrown.getMessage()) : thrown.toString())
        .strip();
  }

  Result known(String reason) {
    return new Result(
        id,
        className,
        Verdict.KNOWN_FAILURE,
        took,
        message + Text.below(reason.isEmpty() ? List.of() : List.of("known: " + reason)),
        trace);
  }

  /** The first line, without a last clause that only announces the lines below. */
  String headline() {
    return message.lines().findFirst().orElse("").replaceFirst(";[^;]*:$", "");
  }

  double seconds() {
    return took.toMillis() / 1000.0;
  }
}
