package io.github.commskit.internal.diagnosis;

import io.github.commskit.internal.evidence.Place;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One thread's frames, the innermost first. */
public record NativeStack(List<Frame> frames) {
  /** The exit is the answer to {@code quit}. */
  private static final Set<String> MAIN_THREAD = Set.of("main", "exit", "__GI_exit");

  private static final int SHOWN_INNER = 6;
  private static final int SHOWN_OUTER = 2;
  private static final int CALLERS_IN_A_KEY = 2;
  private static final int DETAIL_DEPTH = 5;

  /** The frames of the stack under test, up to where the kit's own code called it. */
  public List<Frame> own() {
    // The SDK's helpers may be called from the stack too, and a JVM's handler lies on top of a
    // fault.
    List<Frame> inner =
        frames.stream().dropWhile(frame -> frame.owner() != Frame.Owner.STACK).toList();
    boolean idleLoop =
        frames.stream()
                .takeWhile(frame -> frame.owner() != Frame.Owner.STACK)
                .anyMatch(frame -> frame.owner() == Frame.Owner.HOST)
            && inner.stream().noneMatch(frame -> frame.owner() == Frame.Owner.HOST);
    List<Frame> own =
        idleLoop
            ? List.of()
            : inner.stream()
                .takeWhile(frame -> frame.owner() != Frame.Owner.HOST)
                .filter(frame -> frame.owner() == Frame.Owner.STACK)
                .toList();
    // In a static program, the C library's functions are those with no source lines.
    return own.stream()
        .dropWhile(
            frame ->
                frame.source().isEmpty()
                    && own.stream()
                        .anyMatch(
                            other ->
                                other.source().isPresent()
                                    && other.module().equals(frame.module())))
        .toList();
  }

  /** Whether the thread does a request of the kit's, rather than work of the stack's own. */
  boolean servesARequest() {
    return frames.stream()
        .anyMatch(
            frame -> frame.owner() == Frame.Owner.HOST || MAIN_THREAD.contains(frame.function()));
  }

  boolean isTheFirstThreads() {
    return frames.stream().anyMatch(frame -> frame.function().startsWith("__libc_start"));
  }

  /** Whether only the C library is left, above the program's entry point. */
  boolean hasLeftMain() {
    return isTheFirstThreads()
        && frames.stream().limit(frames.size() - 1L).allMatch(Frame::isInTheCLibrary);
  }

  /** Such as "accept_peer (gate.c:40) < serve (root.c:12)". */
  public String brief() {
    return brief(SHOWN_INNER, SHOWN_OUTER);
  }

  private String brief(int inner, int outer) {
    List<String> all = own().stream().map(Frame::brief).toList();
    if (all.size() <= inner + outer + 1) {
      return String.join(" < ", all);
    }
    return String.join(" < ", all.subList(0, inner))
        + " < ... < "
        + String.join(" < ", all.subList(all.size() - outer, all.size()));
  }

  /** The names of so many innermost functions. */
  public String key(int depth) {
    return own().stream().map(Frame::key).distinct().limit(depth).collect(Collectors.joining("<"));
  }

  /**
   * Tells apart the places in stripped code, whose frames all have their module's name in a {@link
   * #key}. A caller with a name takes part too, since small functions can look alike.
   *
   * @param moving whether another look may find the thread elsewhere in its innermost function
   */
  String detail(boolean moving) {
    List<Frame> own = own();
    return IntStream.range(0, Math.min(own.size(), DETAIL_DEPTH))
        .filter(
            index ->
                own.get(index).function().isEmpty()
                    || own.get(Math.max(0, index - 1)).function().isEmpty())
        .mapToObj(index -> own.get(index).shape(index > 0 || !moving))
        .distinct()
        .collect(Collectors.joining("<"));
  }

  /**
   * Its place in the stack's code.
   *
   * @param what comes before the frames, such as "accepted in"
   */
  public Place place(String key, String what) {
    return place(key, what, false);
  }

  Place place(String key, String what, boolean moving) {
    return new Place(
        key,
        what + " " + brief(2, 1),
        own().stream().flatMap(frame -> frame.source().stream()).toList(),
        detail(moving));
  }

  /**
   * Like {@link #place}, but a stack's wrapper around sockets is passed over: all its callers share
   * it, and one caller may take several ways through it.
   */
  public Place callersPlace(int keyDepth, String what) {
    NativeStack callers =
        new NativeStack(own().stream().dropWhile(Frame::isInASocketWrapper).toList());
    int passed = own().size() - callers.frames.size();
    if (callers.frames.isEmpty() || passed == 0) {
      return place(key(keyDepth), what);
    }
    return new Place(
        callers.key(CALLERS_IN_A_KEY),
        what
            + " "
            + own().get(0).brief()
            + (passed > 1 ? " < ... < " : " < ")
            + callers.brief(1, 1),
        callers.place("", "").sources(),
        callers.detail(false));
  }

  List<String> lines() {
    return IntStream.range(0, frames.size())
        .mapToObj(index -> "#" + index + " " + frames.get(index))
        .toList();
  }
}
