package io.github.commskit.plugin.internal;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.maven.execution.MavenSession;
import org.apache.maven.model.ConfigurationContainer;
import org.apache.maven.model.io.xpp3.MavenXpp3Writer;
import org.apache.maven.plugin.MojoExecutionException;
import org.apache.maven.plugin.descriptor.Parameter;
import org.apache.maven.plugin.descriptor.PluginDescriptor;
import org.apache.maven.project.MavenProject;
import org.codehaus.plexus.util.xml.Xpp3Dom;

/**
 * What the user has set beside the values that Maven gives a goal. Maven ignores a misspelt
 * property or element, so the fork gets all that nothing uses, and looks for slips in it.
 */
public record GivenProperties(MavenSession session, MavenProject project, PluginDescriptor plugin) {
  private static final String PREFIX = "comms.";
  private static final String VARIABLE = PREFIX + "environment.";

  /** Typed parameters replace those that are there. */
  public void addTo(Map<String, String> properties) throws MojoExecutionException {
    Set<String> known =
        parameters()
            .map(parameter -> String.valueOf(parameter.getExpression()).replaceAll("[${}]", ""))
            .collect(Collectors.toSet());
    String poms = poms();
    Predicate<String> unused =
        name ->
            !known.contains(name)
                && !name.startsWith(VARIABLE)
                && Stream.of("${" + name + "}", "<name>" + name + "<", "<name>!" + name + "<")
                    .noneMatch(poms::contains);
    Map<String, String> typed = asMap(session.getUserProperties());
    Map<String, String> others = asMap(project.getProperties());
    asMap(session.getSystemProperties())
        .forEach(
            (name, value) -> {
              // Maven has the environment among them too.
              if (!name.startsWith("env.")) {
                others.put(name, value);
              }
            });
    others.putAll(typed);
    others.forEach(
        (name, value) -> {
          if (name.startsWith(VARIABLE) || unused.test(name)) {
            properties.putIfAbsent(name, value);
          }
        });
    typed.forEach(
        (name, value) -> {
          if (name.startsWith(VARIABLE) || (name.startsWith(PREFIX) && known.contains(name))) {
            properties.put(name, value);
          }
        });
    properties.put(
        PREFIX + "unknownProperties",
        typed.keySet().stream()
            .filter(unused)
            .filter(name -> !poms.contains("<" + name + ">") && !poms.contains("<" + name + " />"))
            .collect(Collectors.joining(",")));
    addUnknownElements(properties);
  }

  private void addUnknownElements(Map<String, String> properties) throws MojoExecutionException {
    Set<String> names = parameters().map(Parameter::getName).collect(Collectors.toSet());
    for (Xpp3Dom element : elements()) {
      String text = Objects.requireNonNullElse(element.getValue(), "");
      if (!names.contains(element.getName())) {
        properties.put(PREFIX + "unknownElement." + element.getName(), text);
      } else if (element.getName().equals("environment") && !text.isBlank()) {
        throw new MojoExecutionException(
            "<environment> has text, which Maven ignores; write each variable as"
                + " <NAME>value</NAME>");
      }
    }
  }

  /** Those of the plugin's configuration, and of each of its executions'. */
  private List<Xpp3Dom> elements() {
    return new Reactor(session, plugin)
        .mentions(project)
        .<ConfigurationContainer>flatMap(
            declared -> Stream.concat(Stream.of(declared), declared.getExecutions().stream()))
        .flatMap(container -> Stream.ofNullable((Xpp3Dom) container.getConfiguration()))
        .flatMap(configuration -> Stream.of(configuration.getChildren()))
        .toList();
  }

  private Stream<Parameter> parameters() {
    return plugin.getMojos().stream()
        .flatMap(goal -> Stream.ofNullable(goal.getParameters()).flatMap(List::stream));
  }

  /** The build's POMs and their parents as they were written, but for comments. */
  private String poms() {
    StringWriter text = new StringWriter();
    for (MavenProject each :
        session.getAllProjects().stream()
            .flatMap(module -> Stream.iterate(module, Objects::nonNull, MavenProject::getParent))
            .filter(module -> module.getOriginalModel() != null)
            .distinct()
            .toList()) {
      try {
        new MavenXpp3Writer().write(text, each.getOriginalModel());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return text.toString();
  }

  private static Map<String, String> asMap(Properties properties) {
    Map<String, String> map = new TreeMap<>();
    properties.stringPropertyNames().forEach(name -> map.put(name, properties.getProperty(name)));
    return map;
  }
}
