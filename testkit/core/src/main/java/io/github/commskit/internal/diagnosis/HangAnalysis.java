package io.github.commskit.internal.diagnosis;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.evidence.Place;
import io.github.commskit.wire.agent.Endpoint;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.SocketState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Picks, of a hung job's threads, the one that the others wait for. */
public final class HangAnalysis {
  private static final int KEY_DEPTH = 5;
  private static final int SHOWN_STACKS = 4;
  private static final Set<String> NETWORK_WAITS =
      Set.of("recv", "send", "accept", "connect", "poll", "select", "epoll_wait");

  private static final Pattern NAME_LOOK_UP =
      Pattern.compile("\\w*(getaddrinfo|getnameinfo|gethostby(addr|name))\\w*");

  private final List<ThreadStack> threads;
  private final Map<Integer, Observation> ranks;
  private final Set<Endpoint> strays;
  private final int accused;

  /**
   * Takes a job's state.
   *
   * @param threads those that are in the stack's code
   * @param ranks what each living rank holds
   * @param strays the ends from which the kit has connected
   * @param accused the rank whose answer was missed first, or -1
   */
  public HangAnalysis(
      List<ThreadStack> threads,
      Map<Integer, Observation> ranks,
      Set<Endpoint> strays,
      int accused) {
    this.threads = threads;
    this.ranks = ranks;
    this.strays = strays;
    this.accused = accused;
  }

  /** Why a thread may be the one that holds the others up; the most telling comes first. */
  private enum Sign {
    WAITS_FOR_A_STRAY,
    WAITS_FOR_A_NAME,
    IGNORES_INPUT,
    OFF_THE_NETWORK,
    AWAITED,
    IN_A_REQUEST,
    IN_THE_BACKGROUND
  }

  /** For a job some of whose ranks have stopped waiting, so that the rest prove little. */
  public Diagnosis diagnoseIfClear() {
    return threads.stream().anyMatch(thread -> signOf(thread).compareTo(Sign.OFF_THE_NETWORK) <= 0)
        ? diagnose()
        : Diagnosis.NONE;
  }

  public Diagnosis diagnose() {
    Optional<ThreadStack> chosen =
        threads.stream()
            .min(
                Comparator.comparing(this::signOf)
                    .thenComparing(thread -> !thread.stack().servesARequest())
                    .thenComparing(thread -> -alike(thread).size())
                    .thenComparing(HangAnalysis::keyOf)
                    .thenComparing(thread -> thread.rank() != accused));
    if (chosen.isEmpty()) {
      return Diagnosis.NONE;
    }
    ThreadStack thread = chosen.get();
    Sign sign = signOf(thread);
    List<Integer> guilty =
        ranksOf(alike(thread).stream().filter(other -> signOf(other) == sign).toList());
    boolean othersWait =
        sign.compareTo(Sign.AWAITED) <= 0
            && guilty.size() == 1
            && threads.stream()
                .anyMatch(other -> other.rank() != thread.rank() && other.stack().servesARequest());
    List<String> lines = new ArrayList<>();
    lines.add(
        othersWait
            ? "the others wait for "
                + Text.rank(thread.rank())
                + ", which "
                + doing(thread, sign)
                + " in "
                + thread.stack().brief()
            : line(guilty, thread, sign));
    threads.stream()
        .filter(other -> !keyOf(other).equals(keyOf(thread)) || !guilty.contains(other.rank()))
        .sorted(Comparator.comparing(this::signOf))
        .collect(
            Collectors.groupingBy(HangAnalysis::keyOf, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .limit(SHOWN_STACKS - 1)
        .forEach(group -> lines.add(line(ranksOf(group), group.get(0), Sign.IN_A_REQUEST)));
    Optional<Place> place =
        Optional.of(
                thread
                    .stack()
                    .place(
                        thread.stack().key(KEY_DEPTH),
                        doing(thread, sign) + " in",
                        !thread.thread().blocked()))
            .filter(found -> sign != Sign.IN_THE_BACKGROUND);
    return new Diagnosis(lines, place, place.isPresent() ? "" : detailOfFirstThreads());
  }

  /** A stripped program has no name that shows whether it serves a request or waits for one. */
  private String detailOfFirstThreads() {
    return threads.stream()
        .filter(thread -> thread.stack().isTheFirstThreads())
        .map(thread -> thread.stack().detail(!thread.thread().blocked()))
        .distinct()
        .sorted()
        .collect(Collectors.joining(" "))
        .strip();
  }

  private static String line(List<Integer> ranks, ThreadStack thread, Sign sign) {
    return Text.ranks(ranks)
        + ": "
        + (thread.stack().servesARequest() ? "" : "a thread ")
        + doing(thread, sign)
        + " in "
        + thread.stack().brief();
  }

  private static String doing(ThreadStack thread, Sign sign) {
    if (sign == Sign.WAITS_FOR_A_STRAY) {
      return "waits for a stray";
    } else if (sign == Sign.WAITS_FOR_A_NAME) {
      return "waits for the name server";
    }
    return !thread.thread().blocked()
        ? "spins"
        : thread.thread().call().equals("sleep") ? "sleeps" : "waits";
  }

  private static String keyOf(ThreadStack thread) {
    return thread.stack().key(KEY_DEPTH) + " " + thread.stack().detail(!thread.thread().blocked());
  }

  private List<ThreadStack> alike(ThreadStack thread) {
    return threads.stream().filter(other -> keyOf(other).equals(keyOf(thread))).toList();
  }

  private static List<Integer> ranksOf(List<ThreadStack> group) {
    return group.stream().map(ThreadStack::rank).distinct().sorted().toList();
  }

  private Sign signOf(ThreadStack thread) {
    List<SocketState> awaited = socketsOf(thread);
    boolean request = thread.stack().servesARequest();
    boolean onTheNetwork = NETWORK_WAITS.contains(thread.thread().call());
    if (!awaited.isEmpty()
        && awaited.stream().allMatch(socket -> strays.contains(socket.remote()))) {
      return Sign.WAITS_FOR_A_STRAY;
    } else if (thread.stack().frames().stream()
        .anyMatch(frame -> NAME_LOOK_UP.matcher(frame.function()).matches())) {
      return Sign.WAITS_FOR_A_NAME;
    } else if (!request && thread.thread().blocked()) {
      return Sign.IN_THE_BACKGROUND;
    } else if (!onTheNetwork && alike(thread).size() == 1) {
      return hasUnreadInput(thread.rank()) ? Sign.IGNORES_INPUT : Sign.OFF_THE_NETWORK;
    } else if (!request) {
      return Sign.IN_THE_BACKGROUND;
    }
    boolean waitsForAnother =
        awaited.stream()
            .anyMatch(socket -> socket.isTcpListener() || ownerOf(socket.remote()).isPresent());
    boolean isAwaited =
        threads.stream()
            .filter(other -> other.rank() != thread.rank() && other.stack().servesARequest())
            .flatMap(other -> socketsOf(other).stream())
            .anyMatch(socket -> ownerOf(socket.remote()).equals(Optional.of(thread.rank())));
    return isAwaited && !waitsForAnother && alike(thread).size() == 1
        ? Sign.AWAITED
        : Sign.IN_A_REQUEST;
  }

  private List<SocketState> socketsOf(ThreadStack thread) {
    return Stream.ofNullable(ranks.get(thread.rank()))
        .flatMap(rank -> rank.processes().stream())
        .filter(process -> process.task().id() == thread.pid())
        .flatMap(process -> process.descriptors().stream())
        .filter(descriptor -> thread.thread().descriptors().contains(descriptor.number()))
        .flatMap(descriptor -> Stream.ofNullable(descriptor.socket()))
        .filter(socket -> socket.protocol().equals("tcp"))
        .toList();
  }

  private boolean hasUnreadInput(int rank) {
    return Stream.ofNullable(ranks.get(rank))
        .flatMap(held -> held.sockets().stream())
        .anyMatch(
            socket ->
                socket.receiveQueue() > 0
                    && List.of("LISTEN", "ESTABLISHED").contains(socket.state()));
  }

  private Optional<Integer> ownerOf(Endpoint end) {
    return ranks.entrySet().stream()
        .filter(
            rank ->
                rank.getValue().sockets().stream().anyMatch(socket -> socket.local().equals(end)))
        .map(Map.Entry::getKey)
        .findFirst();
  }
}
