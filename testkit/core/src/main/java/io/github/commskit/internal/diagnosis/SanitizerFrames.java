package io.github.commskit.internal.diagnosis;

import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.process.SanitizerReport;
import java.io.File;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Reads the stack trace in a report of a sanitizer or of Valgrind. */
final class SanitizerFrames {
  private static final Pattern SANITIZER =
      Pattern.compile(
          " *#\\d+ (?:0x\\p{XDigit}+ )? *(?:in )?(.*?) ?(?:(\\S+?):(\\d{1,9})(?::\\d+)?)?"
              + " ?(?:\\(([^()]+)\\+0x(\\p{XDigit}{1,15})\\))?(?: \\(BuildId.*)?");
  private static final Pattern VALGRIND =
      Pattern.compile(" *(?:at|by) 0x\\p{XDigit}+: (.*) \\((?:(\\S+?):(\\d{1,9})|in (\\S+))\\)");
  private static final Pattern UNDEFINED =
      Pattern.compile("(\\S+?):(\\d{1,9})(?::\\d+)?: runtime error.*");

  private SanitizerFrames() {}

  static NativeStack firstStack(SanitizerReport report) {
    List<Frame> frames =
        report.lines().stream()
            .map(SanitizerFrames::frame)
            .dropWhile(Optional::isEmpty)
            .takeWhile(Optional::isPresent)
            .flatMap(Optional::stream)
            .map(SanitizerFrames::located)
            .toList();
    Matcher undefined = UNDEFINED.matcher(report.headline());
    if (frames.isEmpty() && undefined.matches()) {
      String file = undefined.group(1);
      Place.SourceLine line = new Place.SourceLine(file, Integer.parseInt(undefined.group(2)));
      return new NativeStack(
          List.of(new Frame(file.substring(file.lastIndexOf('/') + 1), "", 0, Optional.of(line))));
    }
    return new NativeStack(frames);
  }

  /** The path is a rank's word, and may be anything. */
  private static Frame located(Frame frame) {
    File module = new File(frame.module());
    return module.isFile() ? frame.locatedIn(module.toPath()) : frame;
  }

  private static Optional<Frame> frame(String line) {
    return Stream.of(VALGRIND, SANITIZER)
        .map(pattern -> pattern.matcher(line))
        .filter(Matcher::matches)
        .findFirst()
        .map(
            found ->
                new Frame(
                    Frame.plainName(found.group(1)),
                    String.valueOf(found.group(2)).startsWith("vg_replace")
                        ? "vgpreload"
                        : Objects.requireNonNullElse(found.group(4), ""),
                    found.groupCount() < 5 || found.group(5) == null
                        ? 0
                        : Long.parseLong(found.group(5), 16),
                    Optional.ofNullable(found.group(2))
                        .map(
                            file -> new Place.SourceLine(file, Integer.parseInt(found.group(3))))));
  }
}
