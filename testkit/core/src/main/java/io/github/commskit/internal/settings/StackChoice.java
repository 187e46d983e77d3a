package io.github.commskit.internal.settings;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.settings.Subject.CommandKind;
import io.github.commskit.internal.settings.Subject.StackKind;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What is under test, of the parameters that can name it. */
record StackChoice(StackKind stack, boolean named, CommandKind kind, List<String> command) {
  static StackChoice read(TypedValues values) {
    List<CommandKind> named =
        Stream.of(CommandKind.values())
            .filter(kind -> values.text(Text.word(kind)).isPresent())
            .toList();
    for (CommandKind kind : CommandKind.values()) {
      // The run would test the reference stack, and pass.
      if (values.isBlank(Text.word(kind)) && named.isEmpty() && values.text("stack").isEmpty()) {
        throw new KitException(
            "comms." + Text.word(kind) + " is empty; is a variable in it not set?");
      }
    }
    if (values.isBlank("stack") && named.isEmpty()) {
      throw new KitException("comms.stack is empty; is a variable in it not set?");
    }
    CommandKind kind = named.isEmpty() ? CommandKind.COMMAND : named.get(named.size() - 1);
    StackChoice choice =
        new StackChoice(
            values.choice("stack", StackKind.REFERENCE),
            !named.isEmpty() || values.text("stack").isPresent(),
            kind,
            values.words(Text.word(kind)));
    if (kind != CommandKind.COMMAND) {
      choice.requireAlone(values);
      Placeholders.requireKnown(kind, choice.command);
    } else if (choice.command.isEmpty()) {
      choice.checkLibrary(values);
    }
    return choice;
  }

  private void requireAlone(TypedValues values) {
    for (String other : List.of("command", "program", "stack", "library")) {
      if (!other.equals(Text.word(kind)) && values.text(other).isPresent()) {
        throw new KitException(
            "comms."
                + Text.word(kind)
                + " and comms."
                + other
                + " both name what is to be tested; "
                + (other.equals("program")
                    ? "put the program into the launcher's command, and leave comms.program out"
                    : "set only one"));
      }
    }
  }

  /** A pod's library may be in its image alone. */
  private static Optional<Path> library(TypedValues values) {
    return values.choice("runtime", Placement.RuntimeChoice.AUTO)
            == Placement.RuntimeChoice.KUBERNETES
        ? values.path("library")
        : values.existingPath("library");
  }

  private void checkLibrary(TypedValues values) {
    if (stack == StackKind.REFERENCE && values.text("library").isPresent()) {
      throw new KitException(
          "comms.library is set, but the reference stack loads none; set comms.stack to nccl or"
              + " net-plugin");
    } else if (stack != StackKind.REFERENCE && library(values).isEmpty()) {
      throw new KitException(
          "comms.stack="
              + Text.word(stack)
              + " needs comms.library, the path of the shared library");
    }
  }
}
