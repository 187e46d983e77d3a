package io.github.commskit.it;

import java.io.IOException;
import java.io.StringReader;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;
import org.xml.sax.InputSource;
import org.xml.sax.SAXException;
import org.yaml.snakeyaml.Yaml;

/**
 * What a user can set in the plugin or the action.
 *
 * @param facts all that a user may rely on, one line for each
 * @param required what must be set and has no default
 */
record Options(Set<String> facts, Set<String> required) {
  private static final List<String> GOAL_ATTRIBUTES =
      List.of("phase", "executePhase", "requiresProject", "aggregator", "threadSafe");

  /** From the text of a plugin.xml. */
  static Options ofPlugin(String descriptor)
      throws IOException, ParserConfigurationException, SAXException {
    Element plugin =
        DocumentBuilderFactory.newInstance()
            .newDocumentBuilder()
            .parse(new InputSource(new StringReader(descriptor)))
            .getDocumentElement();
    Options options = new Options(new TreeSet<>(), new TreeSet<>());
    options.add("plugin", "prefix", text(plugin, "goalPrefix"));
    for (Element mojo : elements(plugin, "mojo")) {
      String goal = text(mojo, "goal");
      options.facts.add("goal " + goal);
      GOAL_ATTRIBUTES.forEach(name -> options.add("goal " + goal, name, text(mojo, name)));
      elements(mojo, "parameter").stream()
          .filter(parameter -> text(parameter, "editable").equals("true"))
          .forEach(parameter -> options.addParameter(mojo, parameter));
    }
    return options;
  }

  /** From the text of an action.yml. */
  static Options ofAction(String metadata) {
    Map<String, Map<String, Map<String, Object>>> action = new Yaml().load(metadata);
    Options options = new Options(new TreeSet<>(), new TreeSet<>());
    action
        .get("inputs")
        .forEach(
            (name, input) -> {
              String subject = "input " + name;
              options.facts.add(subject);
              options.facts.add(subject + " default " + input.getOrDefault("default", ""));
              if (String.valueOf(input.get("required")).equals("true")
                  && !input.containsKey("default")) {
                options.required.add(subject);
              }
            });
    return options;
  }

  List<String> breaksIn(Options later) {
    return Stream.concat(
            facts.stream().filter(fact -> !later.facts.contains(fact)).map("lost: "::concat),
            later.required.stream()
                .filter(name -> !required.contains(name))
                .map("now required: "::concat))
        .toList();
  }

  private void addParameter(Element mojo, Element parameter) {
    String name = text(parameter, "name");
    String subject = text(mojo, "goal") + " " + name;
    List<Element> binding = elements(elements(mojo, "configuration").get(0), name);
    String defaultValue = binding.isEmpty() ? "" : binding.get(0).getAttribute("default-value");
    facts.add(subject);
    add(subject, "type", text(parameter, "type"));
    add(subject, "property", binding.isEmpty() ? "" : binding.get(0).getTextContent());
    add(subject, "default", defaultValue);
    if (text(parameter, "required").equals("true") && defaultValue.isEmpty()) {
      required.add(subject);
    }
  }

  private void add(String subject, String attribute, String value) {
    if (!value.isEmpty()) {
      facts.add(subject + " " + attribute + " " + value);
    }
  }

  private static String text(Element parent, String name) {
    return elements(parent, name).stream().findFirst().map(Element::getTextContent).orElse("");
  }

  private static List<Element> elements(Element parent, String name) {
    NodeList found = parent.getElementsByTagName(name);
    return IntStream.range(0, found.getLength()).mapToObj(i -> (Element) found.item(i)).toList();
  }
}
