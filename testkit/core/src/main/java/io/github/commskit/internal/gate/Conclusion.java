package io.github.commskit.internal.gate;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/**
 * What a run means for the build.
 *
 * @param reasons why it is red; none if it is green
 */
public record Conclusion(List<Objection> reasons) {
  /** From green to red. Only {@code FAILED} can be tolerated. */
  public enum Status {
    PASSED,
    FAILED,
    INCOMPLETE,
    ERROR
  }

  /** One reason for a red build. */
  public record Objection(Status status, String sentence) {}

  public static Conclusion error(String sentence) {
    return new Conclusion(List.of(new Objection(Status.ERROR, sentence)));
  }

  public Status status() {
    return reasons.stream()
        .map(Objection::status)
        .max(Comparator.naturalOrder())
        .orElse(Status.PASSED);
  }

  /** What Maven ends on: a line for each reason. */
  public String sentence() {
    return reasons.stream().map(Objection::sentence).collect(Collectors.joining("\n"));
  }
}
