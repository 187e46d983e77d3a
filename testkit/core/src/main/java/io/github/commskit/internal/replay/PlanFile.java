package io.github.commskit.internal.replay;

import io.github.commskit.Capability;
import io.github.commskit.Stack;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.model.DryRun;
import io.github.commskit.internal.outcome.Fact;
import io.github.commskit.internal.outcome.Facts;
import io.github.commskit.internal.plan.Plan;
import io.github.commskit.internal.plan.PlanMistake;
import io.github.commskit.internal.plan.PlanParser;
import io.github.commskit.internal.plan.Setup;
import io.github.commskit.internal.plan.Verb;
import io.github.commskit.internal.run.Catalogue;
import io.github.commskit.internal.run.Run;
import io.github.commskit.internal.run.ScenarioSpec;
import io.github.commskit.internal.run.Turn;
import io.github.commskit.internal.settings.PlanSettings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A plan that a user has written. Its scenario has the id {@code plan.NAME}. */
public record PlanFile(String id, Plan plan) {
  public static final String EXTENSION = ".plan";
  public static final String PREFIX = "plan.";

  private static final int MOST_BYTES = 256 << 10;

  /** Reads files, and the plans below directories. Throws at the first mistake. */
  public static List<PlanFile> readAll(PlanSettings settings, int usualRanks) {
    Map<String, Path> sources = new HashMap<>();
    List<PlanFile> plans = new ArrayList<>();
    for (Path file :
        settings.files().stream()
            .flatMap(path -> filesAt(path, settings.filesAreNamed()).stream())
            .distinct()
            .toList()) {
      String name = String.valueOf(file.getFileName()).replaceFirst("(?i)\\.plan$", "");
      Path twin = sources.putIfAbsent(name, file);
      if (!name.matches("[\\p{L}\\p{N}_.-]+")) {
        throw new KitException(
            file
                + ": a plan's name is part of its id, and has only letters, digits, `.`, `-` and"
                + " `_`; rename it");
      } else if (twin != null) {
        throw new KitException(
            twin + " and " + file + " would both have the id " + PREFIX + name + "; rename one");
      }
      plans.add(new PlanFile(PREFIX + name, parse(file.toString(), read(file), usualRanks)));
    }
    return plans;
  }

  /** Also refuses a step that no stack could take where it stands. */
  public static Plan parse(String source, String text, int usualRanks) {
    PlanParser parser = new PlanParser(source, text);
    Plan plan = parser.parse(usualRanks);
    List<Stack> stacks = DryRun.kindsOfStacks();
    if (stacks.stream().allMatch(stack -> firstMistake(parser, plan, stack).isPresent())) {
      throw firstMistake(parser, plan, stacks.get(0)).orElseThrow();
    } else if (!plan.hasARequest()) {
      throw parser.mistakeAt(0, "the plan makes no request, so it would check nothing");
    }
    return plan;
  }

  private static Optional<PlanMistake> firstMistake(PlanParser parser, Plan plan, Stack stack) {
    return DryRun.firstInvalid(plan, stack)
        .map(invalid -> parser.mistakeAt(invalid.getKey(), invalid.getValue()));
  }

  private static List<Path> filesAt(Path path, boolean named) {
    if (!Files.isDirectory(path)) {
      return named ? List.of(path) : List.of();
    }
    try (Stream<Path> files = Files.walk(path, FileVisitOption.FOLLOW_LINKS)) {
      List<Path> plans =
          files
              .filter(
                  file ->
                      !Files.isDirectory(file)
                          && String.valueOf(file.getFileName()).matches("(?is)[^.].*\\.plan"))
              .sorted()
              .toList();
      if (plans.isEmpty() && named) {
        throw new KitException(
            "comms.plans: " + path + " has no file whose name ends in " + EXTENSION);
      }
      return plans;
    } catch (IOException | UncheckedIOException e) {
      throw new KitException("comms.plans: cannot read " + path + ": " + e.getMessage(), e);
    }
  }

  private static String read(Path file) {
    try {
      if (!Files.isRegularFile(file) || Files.size(file) > MOST_BYTES) {
        throw new KitException(
            file + " is no plan: a plan is a plain file of at most " + Text.bytes(MOST_BYTES));
      }
      return Files.readString(file);
    } catch (CharacterCodingException e) {
      throw new KitException(file + " is not in UTF-8; save it in that encoding", e);
    } catch (IOException e) {
      throw new KitException("cannot read " + file + ": " + e, e);
    }
  }

  /** Its ids for this stack: one for each transport that it runs on. */
  public List<ScenarioSpec> specs(Catalogue catalogue) {
    Set<Capability> needs = needsOf(plan);
    return (plan.setup().transport().isPresent()
            ? List.of(plan.setup().transport())
            : catalogue.transportsFor(needs))
        .stream()
            .map(
                transport ->
                    specOf(
                        id + transport.map("@"::concat).orElse(""),
                        plan.setup().withTransport(transport),
                        needs))
            .toList();
  }

  /** Those that decide which program runs, and on which transports. */
  public static Set<Capability> needsOf(Plan plan) {
    return Stream.concat(
            Stream.of(Capability.COMMUNICATORS).filter(any -> plan.setup().communicators()),
            Stream.of(Capability.TRANSPORT).filter(any -> plan.has(Verb.Kind.TRANSPORT)))
        .collect(Collectors.toSet());
  }

  public static ScenarioSpec specOf(String id, Setup setup, Set<Capability> needs) {
    return new ScenarioSpec(
        id,
        "",
        Plan.class,
        Optional.empty(),
        setup.transport(),
        needs,
        setup.ranks(),
        1,
        setup.ranksPerHost(),
        setup.rdma());
  }

  public Facts run(Run run, ScenarioSpec spec, Turn turn) {
    try {
      return run.open(spec, spec.id(), turn)
          .run(
              job ->
                  PlanRun.verify(
                      job, new Plan(plan.setup().withTransport(spec.transport()), plan.steps())));
    } catch (RuntimeException e) {
      return Facts.of(Fact.of(e, spec.id()));
    }
  }
}
