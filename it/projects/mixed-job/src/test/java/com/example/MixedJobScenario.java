package com.example;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.Rank;
import org.junit.jupiter.api.Test;

@CommsScenario(
    ranks = 4,
    needs = {Capability.BOOTSTRAP, Capability.MESSAGES, Capability.WIRE})
class MixedJobScenario {
  @Test
  void underARealRoot(Job job) {
    job.ranks(1, 3).forEach(rank -> rank.process().useReferenceStack());
    workTogether(job);
  }

  @Test
  void underAReferenceRoot(Job job) {
    job.ranks(0, 1).forEach(rank -> rank.process().useReferenceStack());
    workTogether(job);
  }

  private static void workTogether(Job job) {
    job.ranks().join(job.rank(0).root());
    job.ranks().allGather(5000);
    job.ranks().barrier();
    for (Rank sender : job.ranks()) {
      Rank receiver = job.rank((sender.index() + 1) % job.size());
      byte[] message = job.payload(100);
      sender.beginSend(receiver.index(), 7, message).await();
      assertArrayEquals(message, receiver.beginReceive(sender.index(), 7, message.length).data());
    }
    job.ranks().leave();
  }
}
