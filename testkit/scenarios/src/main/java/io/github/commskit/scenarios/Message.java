package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.StackFailure;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A tagged message of seeded bytes, short enough that a send does not wait for the receiver. */
@SuppressWarnings("ArrayRecordComponent") // Never compared as a whole.
record Message(Rank sender, Rank receiver, int tag, byte[] data) {
  static final int BYTES = 40;

  static Message of(Job job, Rank sender, Rank receiver, int tag) {
    return new Message(sender, receiver, tag, job.payload(BYTES));
  }

  /** One from each rank to the next, so that each sends one and receives one. */
  static List<Message> ring(Job job, Ranks ranks) {
    List<Rank> all = ranks.list();
    return IntStream.range(0, all.size())
        .mapToObj(index -> of(job, all.get(index), all.get((index + 1) % all.size()), 1))
        .toList();
  }

  Call beginSend() {
    return sender.beginSend(receiver.index(), tag, data);
  }

  Call beginReceive() {
    return receiver.beginReceive(sender.index(), tag, BYTES);
  }

  void check(Call receive) {
    check(receive, "the one sent under that peer and tag");
  }

  /** Fails unless the receive gave this message, which {@code what} describes. */
  void check(Call receive, String what) {
    if (!Arrays.equals(receive.data(), data)) {
      throw new StackFailure(
          FailureKind.WRONG_DATA,
          "message-data",
          receiver
              + " got the wrong message from "
              + sender
              + " with tag "
              + tag
              + ": it is not "
              + what);
    }
  }
}
