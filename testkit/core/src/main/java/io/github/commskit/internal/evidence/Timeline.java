package io.github.commskit.internal.evidence;

import io.github.commskit.internal.evidence.Event.Kind;
import io.github.commskit.internal.settings.Secrets;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** A scenario's events and notes. It writes them to the transcript as they come. Thread-safe. */
public final class Timeline implements AutoCloseable {
  /** Beyond this the older half is dropped from memory; the end is where a failure is. */
  private static final int MOST_EVENTS = 20_000;

  private static final int MOST_NOTES = 20;

  private final long startNanos = System.nanoTime();
  private final EvidenceFile transcript;
  private final Secrets secrets;
  private final List<Event> events = new ArrayList<>();
  private final Set<Note> notes = new LinkedHashSet<>();
  private int dropped;

  public Timeline(Path transcript, Secrets secrets) {
    this.transcript = new EvidenceFile(transcript);
    this.secrets = secrets;
  }

  public void add(int rank, Kind kind, String text) {
    add(rank, kind, 0, "", text);
  }

  public synchronized void add(int rank, Kind kind, long number, String verb, String text) {
    Event event =
        new Event(elapsed().toMillis() / 1000.0, rank, kind, number, verb, secrets.hide(text));
    if (events.size() == MOST_EVENTS) {
      events.subList(0, MOST_EVENTS / 2).clear();
      dropped += MOST_EVENTS / 2;
    }
    events.add(event);
    if (kind != Kind.DESCRIPTORS) {
      transcript.write(event.transcriptLine().getBytes(StandardCharsets.UTF_8));
    }
  }

  public void remark(String text) {
    add(Event.KIT, Kind.REMARK, text);
  }

  /** A line for the scenario's message, whatever its verdict. */
  public void note(String text) {
    add(new Note(text, false));
  }

  public void warn(String text) {
    add(new Note(text, true));
  }

  private synchronized void add(Note note) {
    if (notes.size() < MOST_EVENTS && notes.add(note)) {
      remark(note.toString());
    }
  }

  public Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }

  /** A place from which {@link #since} gives the later events. */
  public synchronized int position() {
    return dropped + events.size();
  }

  public synchronized List<Event> since(int position) {
    return List.copyOf(events.subList(Math.max(0, position - dropped), events.size()));
  }

  /** Of very many, the warnings are shown first. The transcript has all. */
  public synchronized List<Note> notes() {
    if (notes.size() <= MOST_NOTES) {
      return List.copyOf(notes);
    }
    return Stream.concat(
            notes.stream().sorted(Comparator.comparing(note -> !note.warning())).limit(MOST_NOTES),
            Stream.of(
                new Note("and " + (notes.size() - MOST_NOTES) + " more, in transcript.log", false)))
        .toList();
  }

  @Override
  public void close() throws IOException {
    transcript.close();
  }
}
