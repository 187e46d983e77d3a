package io.github.commskit.internal.inspection;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.process.SanitizerReport;
import io.github.commskit.internal.process.SanitizerScanner;
import io.github.commskit.internal.slot.RankSlot;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** What the ranks leave behind: their output directories, and sanitizers' reports. */
public final class RankOutput {

  private final List<RankSlot> slots;
  private final Timeline timeline;
  private final Path evidence;
  private final Map<Integer, SanitizerReport> reports = new TreeMap<>();
  private final Set<Path> reportedFiles = new HashSet<>();
  private boolean collected;

  public RankOutput(List<RankSlot> slots, Timeline timeline, Path evidence) {
    this.slots = slots;
    this.timeline = timeline;
    this.evidence = evidence;
  }

  /** Copies the output directories to the evidence, unless that has just been done. */
  public void collect() {
    if (!collected) {
      collected = true;
      for (RankSlot slot : slots) {
        slot.directories()
            .collect(
                evidence.resolve("rank-" + slot.index()),
                (copy, raw) -> search(slot.index(), copy, raw),
                warning -> timeline.warn(Text.rank(slot.index()) + ": " + warning));
      }
    }
  }

  /** A sanitizer's {@code log_path} or Valgrind's {@code --log-file} may point there. */
  private void search(int rank, Path file, Path raw) {
    try (BufferedReader text =
        new BufferedReader(
            new InputStreamReader(Files.newInputStream(raw), StandardCharsets.UTF_8))) {
      if (!reportedFiles.contains(file)) {
        SanitizerScanner scanner = new SanitizerScanner();
        text.lines().forEach(scanner::take);
        if (scanner.report().isPresent()) {
          reports.putIfAbsent(rank, scanner.report().get());
          reportedFiles.add(file);
        }
      }
    } catch (IOException e) {
      throw new KitException("cannot read " + file + ": " + e, e);
    }
  }

  public boolean hasSanitizerReport() {
    collect();
    slots.forEach(
        slot ->
            slot.log()
                .takeSanitizerReport()
                .ifPresent(report -> reports.putIfAbsent(slot.index(), report)));
    return !reports.isEmpty();
  }

  /** Each rank's first report since the last call. The ranks may go on to write more. */
  Map<Integer, SanitizerReport> takeSanitizerReports() {
    hasSanitizerReport();
    Map<Integer, SanitizerReport> taken = new TreeMap<>(reports);
    reports.clear();
    collected = false;
    return taken;
  }

  /** A run in which a sanitizer could not do its work must not pass for one that it has checked. */
  public Optional<String> sanitizerTrouble() {
    return slots.stream()
        .filter(slot -> slot.log().hasLeakSanitizerGivenUp())
        .findFirst()
        .map(
            slot ->
                "LeakSanitizer could not run in "
                    + Text.rank(slot.index())
                    + "; it needs ptrace, so use no debugger, or set ASAN_OPTIONS=detect_leaks=0"
                    + slot.log().lastOutput());
  }
}
