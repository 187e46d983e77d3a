package io.github.commskit.internal.junit;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.outcome.Facts;
import io.github.commskit.internal.run.Run;
import io.github.commskit.internal.run.ScenarioSpec;
import io.github.commskit.internal.run.StartedRuntime;
import io.github.commskit.internal.run.Turn;
import io.github.commskit.internal.settings.Settings;
import io.github.commskit.internal.settings.SettingsReader;
import java.util.Map;
import java.util.Properties;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The run as JUnit's store holds it. The plugin's launcher puts one into the session's store; in an
 * IDE or under Failsafe the extension starts its own, from {@code comms.*} system properties.
 *
 * @param onEnd gets the facts of each job, under JUnit's unique id of its test
 */
public record SharedRun(
    Run run,
    Turn turn,
    BiConsumer<String, Facts> onEnd,
    Predicate<ScenarioSpec> selected,
    Predicate<String> selectedInvocation,
    boolean ownsRun)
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
    Settings settings = SettingsReader.read(properties, System.getenv());
    SettingsReader.reportsDirectory(properties).claim();
    if (!settings.subject().named()) {
      System.out.println(
          "WARNING: no stack is named, so these scenarios run on the reference stack of comms and"
              + " not on yours; set the system property comms.command or comms.stack");
    }
    Closer closer = new Closer();
    try {
      StartedRuntime runtime = StartedRuntime.start(settings, System.out::println, closer);
      return new SharedRun(
          Run.start(settings, runtime, System.out::println, closer),
          Turn.ALONE,
          (test, facts) -> {},
          spec -> true,
          id -> true,
          true);
    } catch (RuntimeException e) {
      throw closer.closeAfter(e);
    }
  }

  @Override
  public void close() {
    if (ownsRun) {
      run.close();
    }
  }
}
