package io.github.commskit.internal.junit;

import io.github.commskit.internal.run.Run;
import io.github.commskit.internal.run.ScenarioSpec;
import io.github.commskit.internal.settings.SettingsReader;
import java.util.Map;
import java.util.Properties;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The run as JUnit's store holds it. The plugin's launcher puts one into the session's store; in an
 * IDE or under Failsafe the extension starts its own, from {@code comms.*} system properties.
 */
public record SharedRun(Run run, Predicate<ScenarioSpec> selected, boolean ownsRun)
    implements AutoCloseable {
  public static final String NAMESPACE = "io.github.commskit";

  static SharedRun of(ExtensionContext context) {
    return context
        .getRoot()
        .getStore(ExtensionContext.Namespace.create(NAMESPACE))
        .getOrComputeIfAbsent(SharedRun.class, key -> standAlone(), SharedRun.class);
  }

  private static SharedRun standAlone() {
    Properties system = System.getProperties();
    Map<String, String> properties =
        system.stringPropertyNames().stream()
            .collect(Collectors.toMap(name -> name, system::getProperty));
    return new SharedRun(
        Run.start(SettingsReader.read(properties, System.getenv()), System.out::println),
        spec -> true,
        true);
  }

  @Override
  public void close() {
    if (ownsRun) {
      run.close();
    }
  }
}
