package io.github.commskit.internal.outcome;

import io.github.commskit.Unsupported;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.time.Delay;
import org.opentest4j.TestAbortedException;

/** Something that happened in a scenario and bears on its verdict. */
public sealed interface Fact {
  /**
   * The stack was seen to misbehave.
   *
   * @param onTimers whether the stack's right answers depend on its ranks running on time
   * @param origin where the scenario was at that time
   */
  record Failed(Failure failure, Delay delay, boolean onTimers, Throwable origin) implements Fact {}

  /** The kit, its set-up, the scenario, or the rank program's side of the protocol broke. */
  record Trouble(String message, Throwable origin) implements Fact {
    public Trouble(Throwable origin) {
      this(Text.messageOf(origin), origin);
    }
  }

  /** The scenario ended before its check. */
  record NotChecked(Reason reason, String message) implements Fact {}

  /** The scenario was run once more, with nothing beside it. */
  record RunAlone(Facts facts) implements Fact {}

  /** Another scenario of the run has shown this finding beyond doubt. */
  record SeenElsewhere(String findingId) implements Fact {}

  /** Only an assertion accuses the stack; any other exception is the kit's or the scenario's. */
  static Fact of(Throwable thrown, String scenario) {
    if (thrown instanceof AssertionError) {
      return new Failed(Failure.of(thrown, scenario), Delay.NONE, false, thrown);
    } else if (thrown instanceof TestAbortedException) {
      return new NotChecked(reasonOf(thrown), Text.messageOf(thrown));
    }
    return new Trouble(thrown);
  }

  private static Reason reasonOf(Throwable aborted) {
    if (aborted instanceof Unsupported unsupported) {
      return unsupported.isFaultNotSetUp() ? Reason.FAULT_NOT_SET_UP : Reason.NOT_OFFERED;
    }
    return aborted instanceof NotCheckedException own ? own.reason : Reason.MACHINE;
  }
}
