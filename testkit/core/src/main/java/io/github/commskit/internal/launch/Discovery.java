package io.github.commskit.internal.launch;

import io.github.commskit.CommsScenario;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.run.Catalogue;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.ModifierSupport;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.discovery.ClassNameFilter;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.EngineFilter;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;

/** Finds the built-in scenarios and the project's own. */
record Discovery(Launcher launcher, Catalogue catalogue) {
  private static final String BUILT_IN_LIST = "META-INF/comms/scenario-classes";

  /** The project's JUnit settings are for its own tests, and must not change these runs. */
  static LauncherDiscoveryRequestBuilder request(List<? extends DiscoverySelector> selectors) {
    return LauncherDiscoveryRequestBuilder.request()
        .selectors(selectors)
        .filters(EngineFilter.includeEngines("junit-jupiter"))
        .enableImplicitConfigurationParameters(false)
        .configurationParameter(
            "junit.jupiter.testmethod.order.default",
            "org.junit.jupiter.api.MethodOrderer$MethodName");
  }

  List<Entry> all(Optional<Path> testClasses) {
    List<Entry> entries =
        new ArrayList<>(
            entries(
                launcher.discover(
                    request(builtInClasses().stream().map(DiscoverySelectors::selectClass).toList())
                        .build())));
    testClasses
        .filter(Files::isDirectory)
        .ifPresent(
            root ->
                entries.addAll(
                    entries(
                            launcher.discover(
                                request(DiscoverySelectors.selectClasspathRoots(Set.of(root)))
                                    .filters(ClassNameFilter.includeClassNamePatterns(".*Scenario"))
                                    .build()))
                        .stream()
                        .sorted(Comparator.comparing(Entry::suite))
                        .toList()));
    testClasses.filter(Files::isDirectory).ifPresent(root -> requireNoneLeftOut(root, entries));
    Map<String, Entry> seen = new HashMap<>();
    for (Entry entry : entries) {
      Entry twin = seen.put(entry.id(), entry);
      if (twin != null) {
        throw new KitException(
            "two scenarios have the id "
                + entry.id()
                + ", in "
                + twin.spec().owner().getName()
                + " and "
                + entry.spec().owner().getName()
                + "; rename one");
      }
    }
    return entries;
  }

  /** A scenario that silently does not run would look like one that passed. */
  private static void requireNoneLeftOut(Path root, List<Entry> entries) {
    List<Class<?>> silent =
        ReflectionSupport.findAllClassesInClasspathRoot(
            root.toUri(),
            type ->
                AnnotationSupport.isAnnotated(type, CommsScenario.class)
                    && ModifierSupport.isNotAbstract(type)
                    && entries.stream()
                        .noneMatch(entry -> entry.suite().contains(":" + type.getName() + "]")),
            name -> name.matches("[^$]*Scenarios?"));
    if (!silent.isEmpty()) {
      throw new KitException(
          silent.get(0).getName()
              + " would not run: its name must end in Scenario, and it needs a method that is not"
              + " private with @Scenario or JUnit Jupiter's @Test");
    }
  }

  private List<Entry> entries(TestPlan plan) {
    List<Entry> entries = new ArrayList<>();
    for (TestIdentifier engine : plan.getRoots()) {
      for (TestIdentifier suite : plan.getChildren(engine)) {
        for (TestIdentifier test : plan.getDescendants(suite)) {
          if (test.getSource().orElse(null) instanceof MethodSource source) {
            boolean slow = test.getTags().stream().anyMatch(tag -> tag.getName().equals("slow"));
            catalogue
                .expand(source.getJavaClass(), source.getJavaMethod())
                .forEach(
                    spec ->
                        entries.add(
                            new Entry(spec, test.getUniqueId(), suite.getUniqueId(), slow)));
          }
        }
      }
    }
    return entries;
  }

  private static List<String> builtInClasses() {
    try (InputStream list = Discovery.class.getClassLoader().getResourceAsStream(BUILT_IN_LIST)) {
      if (list == null) {
        throw new KitException("comms-scenarios is not on the class path");
      }
      return new String(list.readAllBytes(), StandardCharsets.UTF_8)
          .lines()
          .filter(line -> !line.isBlank())
          .toList();
    } catch (IOException e) {
      throw new KitException("cannot read " + BUILT_IN_LIST + ": " + e, e);
    }
  }
}
