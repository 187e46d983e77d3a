package io.github.commskit.internal.settings;

import static io.github.commskit.internal.settings.TypedValues.PREFIX;

import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a run says of its own settings. Reports get published, so a value that is not {@link
 * Harmless} appears as a shell variable, and is a secret in all that the ranks print.
 */
final class Disclosure {
  private static final String VARIABLE = PREFIX + "environment.";
  private static final List<String> COMMANDS =
      List.of(PREFIX + "command", PREFIX + "program", PREFIX + "launcher", PREFIX + "server");

  private final TypedValues values;
  private final Map<String, String> caller;

  private final Harmless harmless;
  private final CommandScan scan;
  private final Secrets ofVariables;
  private final Secrets secrets;

  /** Also those that are too plain to be taken out of logs. The command must not give them away. */
  private final Secrets byName;

  /** The variable that stands for each value. */
  private final Map<String, String> names = new HashMap<>();

  /**
   * Finds the secrets.
   *
   * @param caller the environment in which Maven runs
   * @param environment that of the ranks
   */
  Disclosure(
      TypedValues values,
      Map<String, String> caller,
      Map<String, String> environment,
      List<List<String>> commands) {
    this.values = values;
    this.caller = new TreeMap<>(caller);

    this.harmless =
        new Harmless(
            values.base().toFile(), List.of(environment.getOrDefault("PATH", "").split(":")));
    this.scan = new CommandScan(harmless);
    List<String> found = new ArrayList<>();
    // The caller's other variables reach the ranks only by being used in a parameter.
    caller.forEach(
        (name, value) -> {
          if (Harmless.namesASecret(name) && (!isOneWord(value) || isInAParameter(value))) {
            addUnlessHarmless(found, name, value);
          }
        });
    environment.forEach((name, value) -> addUnlessHarmless(found, name, value));
    for (String word : replayWords()) {
      String[] typed = typed(word);
      if (typed.length == 2 && !isParameter(typed[0]) && !isHarmless(typed[0], typed[1])) {
        addUnlessHarmless(found, typed[0].replace(VARIABLE, ""), typed[1]);
      }
    }
    this.ofVariables = new Secrets(found);
    this.byName =
        new Secrets(
            environment.entrySet().stream()
                .filter(each -> !harmless.isValue(each.getKey(), each.getValue()))
                .map(Map.Entry::getValue)
                .toList());
    for (List<String> command : commands) {
      for (int index = 0; index < command.size(); index++) {
        for (Span span : inWord(command, index)) {
          add(found, span.name(), span.of(command.get(index)));
        }
      }
    }
    this.secrets = new Secrets(found);
  }

  Secrets secrets() {
    return secrets;
  }

  /** The command as messages and reports give it. */
  String command(List<String> command) {
    List<String> shown = new ArrayList<>();
    for (int index = 0; index < command.size(); index++) {
      String word = command.get(index);
      shown.add(
          Span.replace(
              word,
              withSecrets(word, withVariables(word, inWord(command, index))),
              span -> "${" + nameOf(span.name(), span.of(word)) + "}"));
    }
    return ShellWords.join(shown);
  }

  /** The command that repeats the run, on one line. A shell stops at a variable that it lacks. */
  String replay() {
    Stream<String> assignments =
        CallerEnvironment.forReplay(caller).entrySet().stream()
            .map(each -> each.getKey() + "=" + value(each.getKey(), each.getValue()));
    return Stream.concat(assignments, replayWords().stream().map(this::replayWord))
        .collect(Collectors.joining(" "));
  }

  private String replayWord(String word) {
    String[] typed = typed(word);
    if (typed.length < 2) {
      return forShell(word, List.of());
    }
    String name = typed[0];
    String value = typed[1];
    int at = word.length() - value.length();
    if (COMMANDS.contains(name)) {
      return forShell(
          word,
          withVariables(value, scan.inLine(masked(value))).stream()
              .map(span -> span.shifted(at))
              .toList());
    } else if (isParameter(name) || isHarmless(name, value)) {
      return forShell(word, List.of());
    } else if (name.startsWith(VARIABLE) || isInAParameter(value)) {
      return forShell(word, List.of(new Span(at, word.length(), name.replace(VARIABLE, ""))));
    }
    // It is for another plugin, so the run can be repeated without it.
    String variable = nameOf(name, value);
    return "${%s:+%s\"$%s\"}"
        .formatted(variable, ShellWords.quoteOnOneLine(word.substring(0, at)), variable);
  }

  private String value(String name, String value) {
    return harmless.isValue(name, value) ? forShell(value, List.of()) : required(name);
  }

  private String forShell(String text, List<Span> spans) {
    return text.isEmpty()
        ? "''"
        : Span.replace(
            text,
            withSecrets(text, spans),
            span -> required(nameOf(span.name(), span.of(text))),
            plain -> plain.isEmpty() ? "" : ShellWords.quoteOnOneLine(plain));
  }

  private static String required(String variable) {
    return "\"${" + variable + ":?}\"";
  }

  /** One of the caller's variables that has the value, or else a name that no other value has. */
  private String nameOf(String wish, String value) {
    String plain =
        wish.toUpperCase(Locale.ROOT).replaceAll("\\W+", "_").replaceAll("^[_\\d]+|_+$", "");
    String stem = plain.isEmpty() ? "ARGUMENT" : plain;
    return names.computeIfAbsent(
        value,
        key ->
            Stream.concat(Stream.of(wish), caller.keySet().stream())
                .filter(name -> name.matches("[A-Za-z]\\w*") && value.equals(caller.get(name)))
                .findFirst()
                .orElseGet(
                    () ->
                        Stream.iterate(1, number -> number + 1)
                            .map(number -> number == 1 ? stem : stem + "_" + number)
                            .filter(name -> !caller.containsKey(name) && !names.containsValue(name))
                            .findFirst()
                            .orElseThrow()));
  }

  /** The program's own name is no secret. */
  private List<Span> inWord(List<String> command, int index) {
    return index == 0 ? List.of() : scan.inWord(command.get(index - 1), masked(command.get(index)));
  }

  /** Blanks out the variables' secrets, so that what is around one is judged by itself. */
  private String masked(String text) {
    return Span.replace(text, ofVariables.find(text, false), span -> ",".repeat(span.length()));
  }

  private List<Span> withVariables(String text, List<Span> spans) {
    return Span.merged(Stream.concat(spans.stream(), byName.find(text, false).stream()).toList());
  }

  private List<Span> withSecrets(String text, List<Span> spans) {
    return Span.merged(Stream.concat(spans.stream(), secrets.find(text, false).stream()).toList());
  }

  /** A property that a POM puts into the command is judged as a word of it. */
  private boolean isHarmless(String property, String value) {
    return harmless.isValue(property.replace(VARIABLE, ""), value)
        || (!property.startsWith(VARIABLE)
            && !Harmless.namesASecret(property)
            && isInAParameter(value)
            && scan.inLine(value).isEmpty());
  }

  private boolean isInAParameter(String value) {
    return values.all().entrySet().stream()
        .filter(each -> isParameter(each.getKey()) || each.getKey().startsWith(VARIABLE))
        .anyMatch(each -> each.getValue().contains(value));
  }

  private static boolean isParameter(String property) {
    return property.startsWith(PREFIX)
        && Misspellings.isParameter(property.substring(PREFIX.length()));
  }

  private void addUnlessHarmless(List<String> found, String name, String value) {
    if (!harmless.isValue(name, value)) {
      add(found, name, value);
    }
  }

  /** A program may print a part alone: a URL's password, or the token after {@code Bearer}. */
  private void add(List<String> found, String name, String value) {
    // Such a word may well be in a log for its own sake.
    if (Harmless.namesASecret(name) || !isOneWord(value)) {
      found.add(value);
      found.add(decoded(value));
    }
    for (String word : value.split("\\s+", -1)) {
      Stream.concat(CommandScan.logins(word).stream(), scan.inWord("", word).stream())
          .map(span -> span.of(word))
          .forEach(part -> found.addAll(List.of(part, decoded(part))));
    }
  }

  private static String decoded(String value) {
    try {
      return URLDecoder.decode(value, StandardCharsets.UTF_8);
    } catch (IllegalArgumentException notEncoded) {
      return value;
    }
  }

  private static boolean isOneWord(String value) {
    return value.matches("[A-Za-z]?[a-z]{0,11}|[A-Z]{0,8}");
  }

  /** The name and the value of a {@code -D}; fewer for any other word. */
  private static String[] typed(String word) {
    return word.startsWith("-D") ? word.substring(2).split("=", 2) : new String[0];
  }

  /** The plugin numbers them, so that they need no quoting on their way here. */
  private List<String> replayWords() {
    List<String> words = List.copyOf(values.under("replay.").values());
    return words.isEmpty() ? List.of("mvn", "comms:verify") : words;
  }
}
