package io.github.commskit.internal.job;

import io.github.commskit.internal.node.Launch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What a scenario has changed about a rank's next process. */
final class NextStart {
  private final Map<String, Optional<String>> variables = new HashMap<>();
  private Optional<List<String>> command = Optional.empty();
  private int extraDescriptors;

  void setVariable(String name, Optional<String> value) {
    variables.put(name, value);
  }

  void useCommand(List<String> other) {
    if (other.isEmpty()) {
      throw new IllegalArgumentException("a command needs at least a program");
    }
    command = Optional.of(List.copyOf(other));
  }

  Launch apply(Launch usual) {
    Map<String, String> environment = new TreeMap<>(usual.environment());
    variables.forEach((name, value) -> environment.compute(name, (key, old) -> value.orElse(null)));
    return new Launch(
        command.orElse(usual.command()),
        environment,
        usual.directory(),
        extraDescriptors,
        usual.traceCrashes(),
        command.isPresent() ? List.of() : usual.hostPaths());
  }
}
