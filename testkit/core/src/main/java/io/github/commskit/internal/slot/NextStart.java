package io.github.commskit.internal.slot;

import io.github.commskit.Unsupported;
import io.github.commskit.internal.node.Launch;
import io.github.commskit.internal.process.SupervisedProcess;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What a scenario has changed about a rank's next process. */
public final class NextStart {
  private final Map<String, Optional<String>> variables = new HashMap<>();
  private Optional<List<String>> command = Optional.empty();
  private int extraDescriptors;

  public void setVariable(String name, Optional<String> value) {
    variables.put(name, value);
  }

  public void useCommand(List<String> other) {
    if (other.isEmpty()) {
      throw new IllegalArgumentException("a command needs at least a program");
    }
    command = Optional.of(List.copyOf(other));
  }

  public void inheritDescriptors(int count) {
    if (count < 0) {
      throw new IllegalArgumentException("a process cannot inherit " + count + " descriptors");
    }
    extraDescriptors = count;
  }

  /** For the rank program, or the program under test. */
  Launch apply(Launch usual) {
    return apply(usual, command);
  }

  /** For a command of the scenario's own, which is never replaced. */
  Launch applyToCommand(Launch usual) {
    return apply(usual, Optional.empty());
  }

  private Launch apply(Launch usual, Optional<List<String>> other) {
    Map<String, String> environment = new TreeMap<>(usual.environment());
    variables.forEach((name, value) -> environment.compute(name, (key, old) -> value.orElse(null)));
    return new Launch(
        other.orElse(usual.command()),
        environment,
        usual.directory(),
        extraDescriptors,
        usual.traceCrashes(),
        usual.plain(),
        other.isPresent() ? List.of() : usual.hostPaths());
  }

  /**
   * Ends the scenario if a wrapper has closed the inherited descriptors before it started the
   * stack.
   */
  void confirm(SupervisedProcess started) {
    if (extraDescriptors > 0
        && started.handle().observe().processes().stream()
            .max(Comparator.comparingLong(process -> process.task().startTicks()))
            .filter(newest -> newest.descriptors().size() >= extraDescriptors)
            .isEmpty()) {
      throw Unsupported.faultNotSetUp("the rank program closes the descriptors that it inherits");
    }
  }
}
