package io.github.commskit.internal.runtime;

import io.github.commskit.internal.settings.Subject;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** The files of this machine that a run's settings name. */
public final class NamedFiles {
  private NamedFiles() {}

  /**
   * The library, and each word or part of a word of the command that may be a path. They need not
   * exist.
   */
  public static List<Path> of(Subject subject) {
    List<Path> named = new ArrayList<>(subject.library().stream().toList());
    subject.command().stream()
        .map(subject.baseDirectory()::resolve)
        .filter(Files::isRegularFile)
        .forEach(named::add);
    for (String word : subject.command()) {
      Stream.of(word.substring(word.indexOf('=') + 1).split(":"))
          .filter(part -> part.contains("/"))
          .map(subject.baseDirectory()::resolve)
          .forEach(named::add);
    }
    return named;
  }
}
