package io.github.commskit.internal.plan;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import java.util.List;

/** What is wrong with a line of a plan. */
public final class PlanMistake extends KitException {
  private static final long serialVersionUID = 1L;
  private static final int LONGEST_LINE = 120;

  /** {@code example} is a line of the same sort that is right. */
  public PlanMistake(String source, int number, String line, String reason, String example) {
    super(
        source
            + ":"
            + number
            + ": "
            + reason
            + Text.below(
                List.of(
                    "the line: "
                        + Text.shortened(InvalidStep.withoutValue(line.strip()), LONGEST_LINE),
                    "an example: " + example)));
  }
}
