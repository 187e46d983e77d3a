package io.github.commskit.stacks.internal.bootstrap;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;

/** The ranks that take part in a collective, in order, and this rank's place among them. */
record Group(List<Integer> ranks, int place) {
  static Group whole(int rank, int size) {
    List<Integer> ranks = new ArrayList<>();
    for (int each = 0; each < size; each++) {
      ranks.add(each);
    }
    return new Group(ranks, rank);
  }

  /** Returns a part of this group, which must be the whole job. */
  Group subset(List<Integer> members) throws IOException {
    for (int member : members) {
      requireMember(member);
    }
    if (new HashSet<>(members).size() != members.size()) {
      throw new IOException("the group " + members + " names a rank twice");
    }
    if (!members.contains(place)) {
      throw new IOException("rank " + place + " is not in the group " + members);
    }
    return new Group(members, members.indexOf(place));
  }

  void requireMember(int rank) throws IOException {
    if (rank < 0 || rank >= size()) {
      throw new IOException("rank " + rank + " is out of range in a job of " + size());
    }
  }

  int size() {
    return ranks.size();
  }

  /** The place that lies so many steps further around the ring. */
  int placeAt(int steps) {
    return Math.floorMod(place + steps, size());
  }

  int rankAt(int steps) {
    return ranks.get(placeAt(steps));
  }
}
