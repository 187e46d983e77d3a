package io.github.commskit.internal.diagnosis;

import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.process.ExitStatus;
import io.github.commskit.internal.process.SanitizerReport;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * What stack traces add to a failure.
 *
 * @param lines for its message
 * @param place where it lies, if they show that
 * @param detail for {@link #refine}, if they show no place
 */
public record Diagnosis(List<String> lines, Optional<Place> place, String detail) {
  public static final Diagnosis NONE = new Diagnosis(List.of(), Optional.empty());

  private static final int KEY_DEPTH = 4;

  public Diagnosis(List<String> lines, Optional<Place> place) {
    this(lines, place, "");
  }

  /** The place of the request or the check that failed, told apart by what the stacks do show. */
  public Place refine(Place known) {
    return new Place(known.key(), known.code(), known.sources(), known.detail() + detail);
  }

  /** A fault outside the stack's code is shown with whatever frames it has. */
  public static Diagnosis ofCrash(ThreadStack thread) {
    NativeStack stack = thread.stack();
    if (stack.own().isEmpty()) {
      return new Diagnosis(
          List.of(
              "in "
                  + stack.frames().stream()
                      .limit(KEY_DEPTH)
                      .map(Frame::brief)
                      .collect(Collectors.joining(" < "))),
          Optional.empty(),
          // The C library's own names differ with the processor.
          stack.frames().stream()
              .filter(frame -> !frame.module().matches(".*/libc[.-][^/]*"))
              .map(Frame::key)
              .distinct()
              .limit(KEY_DEPTH)
              .collect(Collectors.joining("<")));
    }
    String signal = ExitStatus.signalName(thread.signal());
    return new Diagnosis(
        List.of("in " + stack.brief()),
        Optional.of(stack.place(stack.key(KEY_DEPTH), signal + " in")));
  }

  /** The report has its own stack trace, which the message quotes. */
  public static Place placeOf(SanitizerReport report) {
    NativeStack stack = SanitizerFrames.firstStack(report);
    String error =
        report.tool()
            + ": "
            + report
                .headline()
                .replaceFirst(".*runtime error: ", "")
                .replaceAll("0x\\p{XDigit}+|[\\d,]*\\d", "N");
    return stack.own().isEmpty()
        ? Place.withoutCode(error)
        : stack.place(error + " " + stack.key(KEY_DEPTH), error + " in");
  }
}
