package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.PacketFault;
import io.github.commskit.Rank;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Unsupported;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;

@CommsScenario(
    needs = {Capability.BOOTSTRAP, Capability.MESSAGES},
    parallel = true)
class MessagesScenario {
  /** TCP doubles its wait. After this long, its next try is more than a second away. */
  private static final Duration DROPPING = Duration.ofMillis(1800);

  @Scenario(
      id = "messages.tags",
      checks = "Messages are matched by peer and tag, in any order.",
      minRanks = 3)
  void tags(Job job) {
    Jobs.form(job);
    for (Rank receiver : job.ranks(0, 1)) {
      List<Message> sent = new ArrayList<>();
      for (Rank sender : job.ranks(0, 1, 2).without(receiver)) {
        IntStream.of(0, 7, 32767).forEach(tag -> sent.add(send(job, sender, receiver, tag)));
      }
      Collections.reverse(sent);
      sent.forEach(message -> message.check(message.beginReceive()));
    }
    Jobs.finish(job, job.ranks());
  }

  @Scenario(
      id = "messages.order",
      checks = "Messages with one peer and tag arrive first in, first out.",
      minRanks = 2)
  void order(Job job) {
    Jobs.form(job);
    Rank sender = job.rank(1);
    Rank receiver = job.rank(0);
    List<Message> queue =
        IntStream.range(0, 8).mapToObj(index -> send(job, sender, receiver, 5)).toList();
    // Taking a later message first makes the stack queue the others.
    Message later = send(job, sender, receiver, 6);
    later.check(later.beginReceive());
    queue.forEach(
        message ->
            message.check(
                message.beginReceive(), "the oldest; the order is not first in, first out"));
    Jobs.finish(job, job.ranks());
  }

  @Scenario(
      id = "messages.order-delayed",
      checks = "A message whose packets are delayed is not overtaken by the next.",
      ranks = 2,
      ranksPerHost = 1)
  void orderDelayed(Job job) {
    Jobs.form(job);
    Jobs.work(job, job.ranks());
    Rank sender = job.rank(1).within(Jobs.holdTimeout(job));
    Rank receiver = job.rank(0).within(Jobs.holdTimeout(job));
    Message first = Message.of(job, sender, receiver, 5);
    PacketFault delay = receiver.host().holdHandshakesFrom(sender);
    Call delayed = first.beginSend();
    job.happensWithin("a packet to be dropped", job.timeout(), () -> delay.packets() > 0);
    // Else the first message may be sent again before the second is on its way.
    long start = System.nanoTime();
    job.happensWithin(
        "TCP to back off", DROPPING, () -> System.nanoTime() - start > DROPPING.toNanos());
    delay.undo();
    if (delay.packets() == 0) {
      throw Unsupported.faultNotSetUp("the stack's messages do not travel over TCP");
    }
    delayed.await();
    Message second = send(job, sender, receiver, 5);
    job.during(
        "after the first message's packets had been dropped for a while",
        () ->
            List.of(first, second)
                .forEach(
                    message ->
                        message.check(
                            message.beginReceive(),
                            "the oldest; the order is not first in, first out")));
    Jobs.finish(job, job.ranks());
  }

  @Scenario(
      id = "messages.too-long",
      checks = "A message longer than its buffer is an error, and is not cut short.",
      minRanks = 2)
  void tooLong(Job job) {
    Jobs.form(job);
    Message message = send(job, job.rank(1), job.rank(0), 3);
    if (job.rank(0).beginReceive(1, message.tag(), Message.BYTES / 2).succeeds()) {
      throw new StackFailure(
          FailureKind.WRONG_DATA,
          "message-not-truncated",
          "rank 0 took a message of "
              + Message.BYTES
              + " bytes into a buffer of "
              + Message.BYTES / 2
              + " with no error: it was truncated");
    }
    Jobs.leaveAfterFault(job.ranks());
    Jobs.proveRecovery(job);
  }

  private static Message send(Job job, Rank sender, Rank receiver, int tag) {
    Message message = Message.of(job, sender, receiver, tag);
    message.beginSend().await();
    return message;
  }
}
