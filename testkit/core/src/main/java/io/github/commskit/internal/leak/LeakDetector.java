package io.github.commskit.internal.leak;

import io.github.commskit.LeakCheck;
import java.util.Optional;

/** A leak check as a scenario has set it up. */
public record LeakDetector(
    LeakScope scope, Runnable warmUp, Optional<Runnable> control, Optional<Runnable> preparation)
    implements LeakCheck {
  public static LeakCheck of(LeakScope scope) {
    return new LeakDetector(scope, () -> {}, Optional.empty(), Optional.empty());
  }

  @Override
  public LeakCheck warmUp(Runnable cleanRun) {
    return new LeakDetector(scope, cleanRun, control, preparation);
  }

  @Override
  public LeakCheck control(Runnable cleanRun) {
    return new LeakDetector(scope, warmUp, Optional.of(cleanRun), preparation);
  }

  @Override
  public LeakCheck preparing(Runnable step) {
    return new LeakDetector(scope, warmUp, control, Optional.of(step));
  }

  @Override
  public void assertNoneAfter(String what, Runnable episode) {
    new LeakCheckRun(this, what, episode).run();
  }
}
