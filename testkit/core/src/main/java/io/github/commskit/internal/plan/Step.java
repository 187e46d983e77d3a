package io.github.commskit.internal.plan;

import io.github.commskit.Capability;
import io.github.commskit.internal.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** One line of a plan. */
public sealed interface Step {
  /** Empty for a step about the whole job. */
  List<Integer> ranks();

  Verb verb();

  Arguments arguments();

  /** Whether the plan goes on without waiting for the answers. */
  default boolean leftOpen() {
    return false;
  }

  /** A request of the rank protocol. */
  record Request(List<Integer> ranks, Verb verb, Arguments arguments, boolean leftOpen)
      implements Step {}

  /** What happens to ranks or their hosts. */
  record Fault(List<Integer> ranks, Verb verb, Arguments arguments) implements Step {}

  /** What only the kit does: it waits, demands an answer, or undoes a fault. */
  record Control(List<Integer> ranks, Verb verb, Arguments arguments) implements Step {}

  static Step of(List<Integer> ranks, Verb verb, Arguments arguments, boolean leftOpen) {
    List<Integer> copy = List.copyOf(ranks);
    if (verb.isRequest()) {
      return new Request(copy, verb, arguments, leftOpen);
    }
    return verb.isFault() ? new Fault(copy, verb, arguments) : new Control(copy, verb, arguments);
  }

  static Step of(int rank, Verb verb, Arguments arguments) {
    return of(List.of(rank), verb, arguments, false);
  }

  default Step by(List<Integer> others) {
    return of(others, verb(), arguments(), leftOpen());
  }

  default Step with(Arguments others) {
    return of(ranks(), verb(), others, leftOpen());
  }

  default Step leftOpen(boolean open) {
    return of(ranks(), verb(), arguments(), open);
  }

  /** Those that take the step, and those that it names. */
  default Stream<Integer> allRanks() {
    return Stream.concat(
        ranks().stream(),
        verb().slots().stream()
            .filter(slot -> slot.value().filter(Value::namesRanks).isPresent())
            .flatMap(slot -> arguments().ranks(slot.key()).stream())
            .flatMap(List::stream));
  }

  /** The words of {@code can=} without which a stack cannot take it. */
  default Stream<String> needs() {
    Map<String, String> byKey =
        Map.of(
            "fixed", "address", "among", "groups", "nonblocking", "nonblocking", "flush", "flush");
    return Stream.concat(
        Stream.of(verb().needs()).filter(word -> !word.isEmpty()),
        arguments().values().keySet().stream()
            .sorted()
            .flatMap(key -> Stream.ofNullable(byKey.get(key))));
  }

  /** Whether it is a fault that stays in force. */
  default boolean lasts() {
    return switch (verb()) {
      case KILL, QUIT, SIGNAL -> false;
      case RESTART -> !arguments().values().isEmpty();
      case STRAY -> arguments().has("stay") || arguments().text("STRAY").equals("silent");
      default -> verb().isFault();
    };
  }

  /** How many messages a write or a read has. */
  default int count() {
    return arguments()
        .number("count", verb() == Verb.WRITE_BATCH || verb() == Verb.READ_BATCH ? 4 : 1);
  }

  /** The bytes of each message that it sends. */
  default int size() {
    return arguments()
        .number("size", verb() == Verb.WRITE || verb() == Verb.WRITE_BATCH ? 1000 : 64);
  }

  /** Its line in a plan for so many ranks. */
  default String text(int size) {
    List<String> words = new ArrayList<>();
    if (!ranks().isEmpty()) {
      words.add(size > 1 && ranks().equals(Setup.upTo(size)) ? "all" : Arguments.textOf(ranks()));
    }
    words.add(verb().word());
    for (Slot slot : verb().slots()) {
      arguments()
          .find(slot.key())
          .ifPresent(
              value -> words.add(((slot.hasKeyword() ? slot.key() : "") + " " + value).strip()));
    }
    return String.join(" ", words) + (leftOpen() ? " &" : "");
  }

  /** The one that a word of {@link #needs} names, if it is not only a word of {@code can=}. */
  static Optional<Capability> capabilityOf(String word) {
    return Stream.of(Capability.values())
        .filter(capability -> Text.word(capability).equals(word))
        .findFirst();
  }
}
