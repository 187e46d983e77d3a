package io.github.commskit.internal.runtime;

import io.github.commskit.internal.settings.Subject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The files of this machine that a run's settings name. */
public final class NamedFiles {
  private NamedFiles() {}

  /**
   * The library, and each word or part of a word of the command that may be a path. They need not
   * exist.
   */
  public static List<Path> of(Subject subject) {
    List<Path> named = new ArrayList<>(libraries(subject));
    List<String> words =
        Stream.concat(subject.command().stream(), subject.server().stream()).toList();
    words.stream()
        .map(subject.baseDirectory()::resolve)
        .filter(Files::isRegularFile)
        .forEach(named::add);
    for (String word : words) {
      Stream.of(word.substring(word.indexOf('=') + 1).split(":"))
          .filter(part -> part.contains("/"))
          .map(subject.baseDirectory()::resolve)
          .forEach(named::add);
    }
    return named;
  }

  /** The library, and the net plugin that NCCL is told to load. They need not exist. */
  public static List<Path> libraries(Subject subject) {
    Optional<Path> plugin =
        Optional.ofNullable(subject.environment().get("NCCL_NET_PLUGIN"))
            .filter(name -> name.contains("/"))
            .map(name -> subject.baseDirectory().resolve(name).normalize());
    return Stream.concat(subject.library().stream(), plugin.stream()).toList();
  }
}
