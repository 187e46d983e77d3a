package io.github.commskit.internal.model;

import io.github.commskit.internal.plan.Verb;
import java.util.ArrayList;
import java.util.List;

/** A transport's listener, and the connections that are made to it. */
final class Link extends Scope {
  /** What a rank holds under a number. */
  static final class End {
    final String name;
    final int rank;
    final int number;
    final Verb madeBy;
    final Link link;
    final List<Payload> written = new ArrayList<>();
    int reads;
    boolean works;
    boolean closed;

    End(String name, int rank, int number, Verb madeBy, Link link) {
      this.name = name;
      this.rank = rank;
      this.number = number;
      this.madeBy = madeBy;
      this.link = link;
    }
  }

  /** The listener first. */
  final List<End> ends = new ArrayList<>();

  final List<Request> requests = new ArrayList<>();

  /** A stray that gets through the handshake cannot be told from a peer. */
  boolean visited;

  /** Its writer is dead, and nothing has kept the reader from hearing of that. */
  boolean writerLost;

  Link(String name) {
    super(name);
  }

  End listener() {
    return ends.get(0);
  }

  List<End> madeBy(Verb verb) {
    return ends.stream().filter(end -> end.madeBy == verb).toList();
  }

  int written() {
    return ends.stream().mapToInt(end -> end.written.size()).max().orElse(0);
  }

  int reads() {
    return ends.stream().mapToInt(end -> end.reads).max().orElse(0);
  }

  boolean isPaired() {
    return !madeBy(Verb.CONNECT).isEmpty() && !madeBy(Verb.ACCEPT).isEmpty();
  }

  boolean isEstablished() {
    return isPaired() && ends.stream().allMatch(end -> end.works);
  }

  boolean isAtRest() {
    return (ends.size() == 1 || isEstablished())
        && written() == reads()
        && requests.stream().noneMatch(Request::isOpen);
  }
}
