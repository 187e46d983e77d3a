package io.github.commskit.internal.plan;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.settings.Secrets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a plan's text. It knows the syntax alone, and not which step may follow which. */
public final class PlanParser {
  private static final Pattern COMMENT = Pattern.compile("(?<!\\H)#.*", Pattern.DOTALL);
  private static final Pattern VARIABLE =
      Pattern.compile("(?is)set\\h+([a-z_]\\w*)\\h*=\\h*(\\P{Cc}*)");
  private static final Map<String, String> SETUP_EXAMPLES =
      Map.of(
          "ranks",
          "ranks 3",
          "ranks-per-host",
          "ranks-per-host 2",
          "transport",
          "transport socket",
          "communicators",
          "communicators",
          "rdma",
          "rdma",
          "set",
          "set NCCL_SOCKET_NTHREADS=4");

  private final String source;
  private final List<String> lines;
  private final List<Step> steps = new ArrayList<>();
  private final List<Integer> lineNumbers = new ArrayList<>();
  private final Map<String, String> setup = new HashMap<>();
  private final Map<String, String> variables = new HashMap<>();
  private String example = "";

  /** {@code source} is how messages name the text. */
  public PlanParser(String source, String text) {
    this.source = source;
    this.lines = text.replace("\ufeff", "").lines().toList();
  }

  /** {@code usualRanks} is what {@code all} means in a plan that does not say. */
  public Plan parse(int usualRanks) {
    for (int index = 0; index < lines.size(); index++) {
      String line =
          COMMENT.matcher(lines.get(index)).replaceFirst("").replaceAll("\\h", " ").strip();
      try {
        if (!line.isEmpty()) {
          read(line, index + 1);
        }
      } catch (InvalidStep e) {
        throw new PlanMistake(source, index + 1, lines.get(index), e.reason(), example);
      }
    }
    if (steps.isEmpty()) {
      throw new KitException(
          source + " has no steps; one is such as `" + Verb.ROOT.example() + "`");
    }
    int size =
        setup.containsKey("ranks")
            ? Integer.parseInt(setup.get("ranks"))
            : Math.min(
                Setup.MOST_RANKS,
                Math.max(
                    steps.stream().anyMatch(PlanParser::isByAll) ? usualRanks : 1,
                    1 + steps.stream().flatMap(Step::allRanks).reduce(0, Math::max)));
    for (int index = 0; index < steps.size(); index++) {
      int highest = steps.get(index).allRanks().reduce(0, Math::max);
      if (highest >= size) {
        throw mistakeAt(
            index,
            "a plan of "
                + Text.count(size, "rank")
                + " has no rank "
                + highest
                + "; ranks are counted from 0");
      }
    }
    boolean communicators =
        setup.containsKey("communicators")
            || steps.stream()
                .anyMatch(
                    step ->
                        step.verb().kind() == Verb.Kind.COMMUNICATOR
                            || step.arguments().has("nonblocking"));
    return new Plan(
        new Setup(
            size,
            Integer.parseInt(setup.getOrDefault("ranks-per-host", "1")),
            Optional.ofNullable(setup.get("transport")),
            communicators,
            Map.copyOf(variables),
            setup.containsKey("rdma")),
        steps.stream().map(step -> isByAll(step) ? step.by(Setup.upTo(size)) : step).toList());
  }

  /** For a step that was read, counted from 0. */
  public PlanMistake mistakeAt(int step, String reason) {
    int number = lineNumbers.get(step);
    return new PlanMistake(
        source, number, lines.get(number - 1), reason, exampleOf(steps.get(step).verb()));
  }

  private static boolean isByAll(Step step) {
    return step.ranks().isEmpty() && step.verb().kind() != Verb.Kind.WHOLE_JOB;
  }

  private static String exampleOf(Verb verb) {
    return verb.example() + "    (the form is: " + verb.usage() + ")";
  }

  private void read(String line, int number) {
    boolean leftOpen = line.endsWith("&");
    List<String> words =
        List.of(
            line.substring(0, line.length() - (leftOpen ? 1 : 0))
                .replaceAll(" +", " ")
                .strip()
                .replaceAll(" ?, ?", ",")
                .split(" ", -1));
    String first = words.get(0).toLowerCase(Locale.ROOT);
    if (SETUP_EXAMPLES.containsKey(first)) {
      example = SETUP_EXAMPLES.get(first);
      InvalidStep.unless(steps.isEmpty(), () -> "`" + first + "` must come before the first step");
      readSetup(first, words, line);
      return;
    }
    boolean hasRanks = first.equals("all") || first.matches("\\d.*");
    example = Verb.JOIN.example();
    InvalidStep.unless(words.size() > (hasRanks ? 1 : 0), () -> "the step has no verb");
    Verb verb = verbOf(words.get(hasRanks ? 1 : 0), hasRanks);
    InvalidStep.unless(
        hasRanks == (verb.kind() != Verb.Kind.WHOLE_JOB),
        () ->
            "`"
                + verb.word()
                + (hasRanks
                    ? "` is about the whole job, and has no ranks before it"
                    : "` needs its ranks before it, such as 0, 0,2 or all"));
    InvalidStep.unless(
        !leftOpen || verb.isRequest(), () -> "only a request can be left open with &");
    InvalidStep.unless(
        steps.size() < Plan.MOST_STEPS, () -> "a plan has at most " + Plan.MOST_STEPS + " steps");
    List<Integer> ranks =
        hasRanks && !first.equals("all") ? Arguments.numbersIn(Value.RANKS.read(first)) : List.of();
    steps.add(
        Step.of(
            ranks,
            verb,
            StepParser.arguments(verb, words.subList(hasRanks ? 2 : 1, words.size())),
            leftOpen));
    lineNumbers.add(number);
  }

  private Verb verbOf(String typed, boolean hasRanks) {
    String word = Text.shortened(typed, 40).toLowerCase(Locale.ROOT).replace('_', '-');
    Map<String, String> examples = new LinkedHashMap<>();
    for (Verb verb : Verb.values()) {
      if (verb.word().equals(word)) {
        example = exampleOf(verb);
        return verb;
      }
      examples.put(verb.word(), exampleOf(verb));
    }
    if (!hasRanks) {
      examples.putAll(new TreeMap<>(SETUP_EXAMPLES));
      examples.put("all", Verb.ALLGATHER.example());
    }
    example = Objects.requireNonNull(examples.get(Text.nearest(word, examples.keySet())));
    throw new InvalidStep(
        InvalidStep.quoted(typed)
            + " is no word of a plan"
            + InvalidStep.didYouMean(word, examples.keySet()));
  }

  private void readSetup(String key, List<String> words, String line) {
    if (key.equals("set")) {
      Matcher variable = VARIABLE.matcher(line);
      InvalidStep.unless(variable.matches(), () -> "`set` takes NAME=VALUE");
      InvalidStep.unless(
          !Secrets.isNameOfOne(variable.group(1)),
          () ->
              variable.group(1)
                  + " may be a secret, and plans are published; set it with comms.environment");
      InvalidStep.unless(
          variables.put(variable.group(1), variable.group(2)) == null,
          () -> variable.group(1) + " is set twice");
      return;
    }
    boolean flag = key.equals("communicators") || key.equals("rdma");
    InvalidStep.unless(
        words.size() == (flag ? 1 : 2),
        () -> "`" + key + "` takes " + (flag ? "nothing" : "one value"));
    String value = flag ? "" : words.get(1);
    InvalidStep.unless(
        !key.startsWith("ranks")
            || (value.matches("\\d{1,3}")
                && Integer.parseInt(value) >= 1
                && Integer.parseInt(value) <= Setup.MOST_RANKS),
        () -> "`" + key + "` takes a whole number from 1 to " + Setup.MOST_RANKS);
    InvalidStep.unless(
        flag || value.matches("[\\w.-]{1,64}"),
        () -> InvalidStep.quoted(value) + " is no name of a transport");
    InvalidStep.unless(setup.put(key, value) == null, () -> "`" + key + "` comes twice");
  }
}
