package io.github.commskit.internal.settings;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.settings.Subject.CommandKind;
import io.github.commskit.internal.settings.Subject.GpuChoice;
import io.github.commskit.internal.settings.Subject.StackKind;
import io.github.commskit.internal.settings.Subject.Survivors;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What is under test, of the parameters that can name it. */
record StackChoice(
    StackKind stack,
    boolean named,
    CommandKind kind,
    List<String> command,
    List<String> server,
    Survivors survivors,
    GpuChoice gpu) {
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
            values.words(Text.word(kind)),
            values.words("server"),
            values.choice("survivors", Survivors.UNSET),
            values.choice("gpu", GpuChoice.NONE));
    choice.checkServer(values);
    if (kind != CommandKind.COMMAND) {
      choice.requireAlone(values);
      Placeholders.requireKnown(Text.word(kind), kind, choice.command);
      library(values);
    } else if (choice.gpu == GpuChoice.SIMULATED
        && (!choice.command.isEmpty()
            || !List.of(StackKind.NCCL, StackKind.RCCL).contains(choice.stack))) {
      throw new KitException(
          "comms.gpu=simulated is for comms.program and comms.launcher; the stacks nccl and rccl"
              + " have the simulated GPU without it");
    } else if (choice.command.isEmpty()) {
      choice.checkLibrary(values);
    }
    return choice;
  }

  private void checkServer(TypedValues values) {
    if (values.isBlank("server")) {
      throw new KitException("comms.server is empty; is a variable in it not set?");
    } else if (!server.isEmpty() && kind != CommandKind.PROGRAM) {
      throw new KitException("comms.server needs comms.program, the command of its clients");
    } else if (!server.isEmpty() && values.text("ranks").equals(Optional.of("1"))) {
      throw new KitException(
          "comms.server takes rank 0, so its clients need comms.ranks of 2 or more");
    } else if (survivors != Survivors.UNSET && kind == CommandKind.COMMAND) {
      throw new KitException("comms.survivors is for comms.program and comms.launcher");
    }
    Placeholders.requireKnown("server", kind, server);
  }

  private void requireAlone(TypedValues values) {
    for (String other : List.of("command", "program", "stack", "library")) {
      // The simulated GPU must be told of a library that the program opens late.
      boolean allowed =
          other.equals(Text.word(kind)) || (other.equals("library") && gpu == GpuChoice.SIMULATED);
      if (!allowed && values.text(other).isPresent()) {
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

  /** With an image, the library may be in that alone. */
  private static Optional<Path> library(TypedValues values) {
    return values.text("image").isPresent()
            || values.choice("runtime", Placement.RuntimeChoice.AUTO)
                == Placement.RuntimeChoice.KUBERNETES
        ? values.path("library")
        : values.existingPath("library");
  }

  private void checkLibrary(TypedValues values) {
    if (stack == StackKind.REFERENCE && values.text("library").isPresent()) {
      throw new KitException(
          "comms.library is set, but the reference stack loads none; set comms.stack to nccl,"
              + " rccl or net-plugin");
    } else if (stack != StackKind.REFERENCE && library(values).isEmpty()) {
      throw new KitException(
          "comms.stack="
              + Text.word(stack)
              + " needs comms.library, the path of the shared library");
    }
  }
}
