package io.github.commskit.internal.process;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.EvidenceFile;
import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.settings.Secrets;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What one rank prints, over all its processes. It keeps the text, without secrets, and picks out
 * sanitizers' reports and the lines that are meant for the kit. Thread-safe.
 */
public final class RankLog implements AutoCloseable {
  private static final String CALL = "@comms-call";
  private static final String NOTE = "@comms-note ";
  private static final String ERROR = "@comms-error ";
  private static final String NEW_RUN = "@comms: a new run begins";
  private static final int LONGEST_LINE = 64 << 10;
  private static final int LONGEST_REMARK = 300;

  /** A warning or an error that says where in the source it was logged, as NCCL's do. */
  private static final Pattern WARNING =
      Pattern.compile(
          "([\\w./+-]{1,200}\\.(?:c|cc|cpp|cu|h|hpp)):(\\d{1,7})\\b.{0,80}\\b(?:WARN|ERROR)\\b.*");

  private static final Pattern SOURCE_LINE =
      Pattern.compile("\\b\\w{1,60}\\.(?:c|cc|cpp|cu|h|hpp|py|rs):\\d{1,7}\\b");
  private static final int MOST_SOURCE_LINES = 1000;

  /** RCCL and NCCL give these at every start, on any machine that is not set up for GPUs. */
  private static final Pattern ABOUT_THE_MACHINE =
      Pattern.compile("from kernel command line|rma_socket requires GDRCopy");

  /** What glibc prints before it aborts on a damaged heap or stack. */
  private static final Pattern HEAP_ERROR =
      Pattern.compile(
          "(free|malloc|realloc|munmap_chunk|malloc_consolidate)\\(\\): |double free or"
              + " corruption|corrupted (size|double-linked)|\\*\\*\\* .* detected \\*\\*\\*");

  private final int rank;
  private final Path path;
  private final EvidenceFile file;
  private final Timeline timeline;
  private final Secrets secrets;
  private final Set<String> sourceLines = new HashSet<>();
  private final Lines errors = new Lines();
  private final Lines output = new Lines();
  private SanitizerScanner sanitizer = new SanitizerScanner();
  private String call = "";
  private String warningLine = "";
  private boolean leakSanitizerGaveUp;
  private Optional<String> standInError = Optional.empty();
  private Consumer<String> onStandInError = words -> {};
  private boolean heapCorrupted;

  /** One stream, cut into lines. */
  private final class Lines {
    private final ByteArrayOutputStream line = new ByteArrayOutputStream();

    void feed(byte[] bytes) {
      ByteArrayOutputStream kept = new ByteArrayOutputStream();
      int from = 0;
      for (int at = 0; at < bytes.length; at++) {
        if (bytes[at] == '\n' || line.size() + at - from >= LONGEST_LINE) {
          line.write(bytes, from, at + 1 - from);
          byte[] all = line.toByteArray();
          int length = bytes[at] == '\n' ? all.length : secrets.safeLength(all);
          kept.writeBytes(take(Arrays.copyOf(all, length)));
          line.reset();
          line.write(all, length, all.length - length);
          from = at + 1;
        }
      }
      line.write(bytes, from, bytes.length - from);
      file.write(kept.toByteArray());
    }

    void flush() {
      if (line.size() > 0) {
        feed(new byte[] {'\n'});
      }
    }
  }

  public RankLog(int rank, Path path, Timeline timeline, Secrets secrets) {
    this.rank = rank;
    this.path = path;
    this.file = new EvidenceFile(path);
    this.timeline = timeline;
    this.secrets = secrets;
  }

  public Path path() {
    return path;
  }

  synchronized void onStderr(byte[] bytes) {
    errors.feed(bytes);
  }

  public synchronized void onStdout(byte[] bytes) {
    output.feed(bytes);
  }

  /** Gives the line as it is to be kept. */
  private byte[] take(byte[] bytes) {
    byte[] hidden = secrets.hide(bytes);
    String line = new String(hidden, StandardCharsets.UTF_8).stripTrailing();
    // What counts as a secret must not change a verdict. The reports hide it in their messages.
    String raw = new String(bytes, StandardCharsets.UTF_8).stripTrailing();
    sanitizer.take(raw);
    heapCorrupted |= HEAP_ERROR.matcher(raw).lookingAt();
    leakSanitizerGaveUp |= raw.contains("LeakSanitizer has encountered a fatal error");
    if ((line.contains("WARN") || line.contains("ERROR"))
        && !ABOUT_THE_MACHINE.matcher(line).find()) {
      warningLine = line.substring(0, Math.min(line.length(), 2 * LONGEST_REMARK));
    }
    if (sourceLines.size() < MOST_SOURCE_LINES) {
      SOURCE_LINE
          .matcher(line)
          .region(0, Math.min(line.length(), LONGEST_REMARK))
          .results()
          .forEach(found -> sourceLines.add(found.group()));
    }
    if (line.contains(CALL)) {
      call = remarkAfter(CALL, line);
    } else if (line.contains(NOTE)) {
      timeline.note(Text.rank(rank) + ": " + remarkAfter(NOTE, line));
    } else if (line.contains(ERROR) && standInError.isEmpty()) {
      standInError =
          Optional.of(
              "no verdict on the stack: in " + Text.rank(rank) + ", " + remarkAfter(ERROR, line));
      standInError.ifPresent(onStandInError);
    }
    return hidden;
  }

  private static String remarkAfter(String marker, String line) {
    String text = line.substring(line.indexOf(marker) + marker.length()).strip();
    return text.substring(0, Math.min(text.length(), LONGEST_REMARK));
  }

  /** The call of the stack that the rank has said it is in. */
  public synchronized Optional<String> call() {
    return Optional.of(call).filter(name -> !name.isEmpty());
  }

  /**
   * What a stand-in has said that it could not do. All that the stack does next may follow from it.
   */
  public synchronized Optional<String> standInError() {
    return standInError;
  }

  synchronized void onStandInError(Consumer<String> action) {
    onStandInError = action;
  }

  /** The last warning, from its source line on. */
  public synchronized Optional<Place> lastWarning() {
    flush();
    return WARNING
        .matcher(warningLine)
        .results()
        .findFirst()
        .map(
            found ->
                new Place(
                    "",
                    found.group(),
                    Stream.of("", "src/")
                        .map(
                            top ->
                                new Place.SourceLine(
                                    top + found.group(1), Integer.parseInt(found.group(2))))
                        .toList()));
  }

  /** Such as "socket.cc:440". */
  public synchronized Set<String> sourceLines() {
    return Set.copyOf(sourceLines);
  }

  public synchronized void endCall() {
    call = "";
  }

  /** Takes in the last lines, even if they have no end yet. */
  public synchronized void flush() {
    output.flush();
    errors.flush();
  }

  /** Gives the report that has been printed, if any, and looks for another from here on. */
  public synchronized Optional<SanitizerReport> takeSanitizerReport() {
    flush();
    Optional<SanitizerReport> report = sanitizer.report();
    sanitizer = new SanitizerScanner();
    return report;
  }

  synchronized boolean hasHeapError() {
    return heapCorrupted;
  }

  public synchronized boolean hasLeakSanitizerGivenUp() {
    return leakSanitizerGaveUp;
  }

  public synchronized long size() {
    return file.size() + output.line.size() + errors.line.size();
  }

  /** Completes a message with the last lines, if there are any. */
  public String lastOutput() {
    List<String> last = lastLines();
    return last.isEmpty() ? "" : Text.below(List.of("its last output:" + Text.below(last)));
  }

  public synchronized List<String> lastLines() {
    flush();
    List<String> lines = file.lastLines();
    return lines.stream()
        .skip(lines.lastIndexOf(NEW_RUN) + 1L)
        .filter(line -> !line.startsWith(CALL))
        .toList();
  }

  /** What came before is no longer its last output. */
  public synchronized void beginRun() {
    flush();
    if (file.size() > 0) {
      file.write((NEW_RUN + "\n").getBytes(StandardCharsets.UTF_8));
    }
  }

  @Override
  public synchronized void close() throws IOException {
    flush();
    file.close();
  }
}
