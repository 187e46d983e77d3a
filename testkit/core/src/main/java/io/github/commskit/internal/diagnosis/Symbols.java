package io.github.commskit.internal.diagnosis;

import io.github.commskit.internal.evidence.Place;
import io.github.commskit.wire.agent.ProcessDump;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the functions and source lines of one program's or library's addresses. Thread-safe. */
final class Symbols {
  private static final Pattern SOURCE = Pattern.compile("(.+?):(\\d{1,9})(?::\\d+)?");
  private static final int ET_EXEC = 2;

  private final Elfutils tools;
  private final Path file;
  private final String path;
  private final boolean fixedAddresses;

  /** Reading a large library's debug information takes a while, and failures come in families. */
  private final Map<Long, List<Frame>> known = new HashMap<>();

  /** {@code file} is a copy of the module's, if that is not on this machine. */
  Symbols(Elfutils tools, Path file, ProcessDump.Module module) {
    this.tools = tools;
    this.file = file;
    this.path = module.path();
    byte[] head = Base64.getDecoder().decode(module.head());
    this.fixedAddresses = head.length > 16 && head[16] == ET_EXEC;
  }

  Path file() {
    return file;
  }

  long offsetOf(long address, ProcessDump.Module module) {
    return fixedAddresses ? address : address - module.start();
  }

  /** One offset is several frames where functions were inlined. */
  synchronized List<Frame> at(long offset) {
    return known.getOrDefault(offset, List.of(new Frame("", path, offset, Optional.empty())));
  }

  synchronized void learn(Collection<Long> offsets) {
    List<String> unknown =
        offsets.stream()
            .distinct()
            .filter(offset -> !known.containsKey(offset))
            .map(offset -> "0x" + Long.toHexString(offset))
            .toList();
    if (!unknown.isEmpty()) {
      List<String> arguments =
          new ArrayList<>(List.of("-a", "-f", "-i", "-C", "-A", "-e", file.toString()));
      arguments.addAll(unknown);
      parse(tools.run("eu-addr2line", arguments), path)
          .forEach(
              (offset, frames) ->
                  known.put(offset, frames.stream().map(frame -> frame.locatedIn(file)).toList()));
    }
  }

  /** Each address is followed by two lines for each function: its name, and its source line. */
  static Map<Long, List<Frame>> parse(List<String> lines, String module) {
    Map<Long, List<Frame>> frames = new HashMap<>();
    long offset = 0;
    for (Iterator<String> next = lines.iterator(); next.hasNext(); ) {
      String line = next.next();
      if (line.matches("0x\\p{XDigit}+")) {
        offset = Long.parseUnsignedLong(line.substring(2), 16);
      } else if (next.hasNext()) {
        Matcher source = SOURCE.matcher(next.next());
        frames
            .computeIfAbsent(offset, key -> new ArrayList<>())
            .add(
                new Frame(
                    line.equals("??")
                        ? ""
                        : Frame.plainName(line.replaceFirst(" inlined at .*", "")),
                    module,
                    offset,
                    source.matches() && !source.group(2).equals("0")
                        ? Optional.of(
                            new Place.SourceLine(
                                source.group(1).replace("/./", "/"),
                                Integer.parseInt(source.group(2))))
                        : Optional.empty()));
      }
    }
    return frames;
  }
}
