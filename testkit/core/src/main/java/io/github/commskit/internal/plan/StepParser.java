package io.github.commskit.internal.plan;

import io.github.commskit.internal.fault.CallErrors;
import java.util.List;
import java.util.ListIterator;
import java.util.Locale;
import java.util.stream.Stream;

/** Reads the words that follow a step's verb. */
final class StepParser {
  private StepParser() {}

  static Arguments arguments(Verb verb, List<String> words) {
    Arguments arguments = Arguments.NONE;
    for (ListIterator<String> rest = words.listIterator(); rest.hasNext(); ) {
      Slot slot = slotFor(verb, words.subList(rest.nextIndex(), words.size()), arguments);
      String word = rest.next();
      InvalidStep.unless(!arguments.has(slot.key()), () -> "`" + slot.key() + "` comes twice");
      InvalidStep.unless(
          !slot.hasKeyword() || slot.value().isEmpty() || rest.hasNext(),
          () -> "`" + slot.key() + "` needs a value");
      arguments =
          arguments.with(
              slot.key(),
              slot.value()
                  .map(value -> value.read(slot.hasKeyword() ? rest.next() : word))
                  .orElse(""));
    }
    for (Slot slot : verb.slots()) {
      InvalidStep.unless(
          slot.optional() || arguments.has(slot.key()),
          () -> "`" + verb.word() + "` lacks its `" + slot.key() + "`");
    }
    check(verb, arguments);
    return arguments;
  }

  private static Slot slotFor(Verb verb, List<String> rest, Arguments soFar) {
    String word = rest.get(0).toLowerCase(Locale.ROOT);
    // A word before a number is a misspelt keyword, and not the name of a job.
    boolean beforeANumber = rest.size() > 1 && Character.isDigit(rest.get(1).charAt(0));
    return verb.slots().stream()
        .filter(slot -> slot.key().equals(word))
        .findFirst()
        .or(
            () ->
                verb.slots().stream()
                    .filter(
                        slot ->
                            !slot.hasKeyword()
                                && !soFar.has(slot.key())
                                && !(slot.optional() && beforeANumber))
                    .findFirst())
        .orElseThrow(
            () ->
                new InvalidStep(
                    "`"
                        + verb.word()
                        + "` takes no "
                        + InvalidStep.quoted(rest.get(0))
                        + InvalidStep.didYouMean(word, keywordsOf(verb).toList())));
  }

  private static Stream<String> keywordsOf(Verb verb) {
    return verb.slots().stream().filter(Slot::hasKeyword).map(Slot::key);
  }

  private static void check(Verb verb, Arguments arguments) {
    arguments
        .find("as")
        .ifPresent(
            name ->
                InvalidStep.unless(
                    Stream.of(Verb.values())
                        .filter(Verb::isRequest)
                        .flatMap(StepParser::keywordsOf)
                        .noneMatch(name::equals),
                    () -> "`" + name + "` is a keyword, and cannot be a name"));
    arguments
        .find("FAULT")
        .ifPresent(
            word -> {
              List<String> faults =
                  Stream.of(Verb.values()).filter(Verb::isFault).map(Verb::word).toList();
              InvalidStep.unless(
                  faults.contains(word),
                  () -> "`" + word + "` is no fault" + InvalidStep.didYouMean(word, faults));
            });
    if (verb == Verb.FAIL) {
      try {
        for (String call : CallErrors.calls(List.of(arguments.text("CALL")))) {
          CallErrors.number(arguments.find("with").orElseGet(() -> CallErrors.usualAt(call)), call);
        }
      } catch (IllegalArgumentException e) {
        throw new InvalidStep(String.valueOf(e.getMessage()));
      }
    }
  }
}
