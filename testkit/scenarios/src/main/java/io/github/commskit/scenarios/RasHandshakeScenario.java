package io.github.commskit.scenarios;

import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.FailureKind;
import io.github.commskit.Job;
import io.github.commskit.Port;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import io.github.commskit.Stray;
import io.github.commskit.ras.RasNetwork;
import io.github.commskit.ras.RasPeer;
import io.github.commskit.wire.ras.AddressOrder;
import io.github.commskit.wire.ras.PeerRecord;
import io.github.commskit.wire.ras.RasCodec;
import io.github.commskit.wire.ras.RasMessage.Ack;
import io.github.commskit.wire.ras.RasMessage.Hashes;
import io.github.commskit.wire.ras.RasMessage.Init;
import io.github.commskit.wire.ras.RasMessage.KeepAlive;
import io.github.commskit.wire.ras.RasMessage.PeersUpdate;
import io.github.commskit.wire.ras.RasMessage.Unknown;
import java.net.InetSocketAddress;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

@CommsScenario(
    needs = {Capability.BOOTSTRAP, Capability.RAS, Capability.WIRE},
    parallel = true)
class RasHandshakeScenario {
  private static final int UNKNOWN_TYPE = 99;

  @Scenario(
      id = "ras.handshake",
      checks = "A new RAS peer gets an ack, the list of peers with its hash, and keep-alives.",
      minRanks = 2)
  void handshake(Job job) {
    RasNetwork ras = formNetwork(job);
    Port port = ras.peerPort(job.rank(0));
    try (RasPeer peer = ras.connect(port)) {
      requireAck(peer.introduce(RasNetwork.addressBelow(port)), "a peer of its own version");
      PeersUpdate update =
          peer.next(PeersUpdate.class)
              .orElseThrow(
                  () ->
                      new StackFailure(
                          FailureKind.REFUSAL,
                          "ras-peers-sent",
                          "rank 0 closed the connection of a new RAS peer before it sent the list"
                              + " of peers"));
      List<InetSocketAddress> listed = update.peers().stream().map(PeerRecord::address).toList();
      List<InetSocketAddress> expected =
          job.ranks().list().stream()
              .map(rank -> ras.peerPort(rank).address())
              .sorted(AddressOrder.INSTANCE)
              .toList();
      if (!listed.equals(expected)) {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            "ras-peers-listed",
            "rank 0 lists the RAS peers " + listed + ", and not " + expected);
      }
      if (!RasCodec.hash(update.peers(), update.dead()).equals(update.hashes())) {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            "ras-peers-hash",
            "rank 0 sent a list of RAS peers with a hash that does not fit it");
      }
      peer.send(new Unknown(UNKNOWN_TYPE));
      peer.send(new KeepAlive(update.hashes(), KeepAlive.PREVIOUS_LINK, Instant.now(), false));
      if (peer.next(KeepAlive.class).isEmpty()) {
        throw new StackFailure(
            FailureKind.REFUSAL,
            "ras-unknown-type",
            "rank 0 closed a RAS link after a message of an unknown type, and did not answer"
                + " the next keep-alive");
      }
    }
    RasStatusChecks.finish(job, ras);
  }

  @Scenario(
      id = "ras.version-mismatch",
      checks = "A RAS peer of another version gets a nack, and the connection is closed.",
      minRanks = 2)
  void versionMismatch(Job job) {
    RasNetwork ras = formNetwork(job);
    Port port = ras.peerPort(job.rank(0));
    for (int version : List.of(ras.versionCode() - 1, ras.versionCode() + 1)) {
      try (RasPeer peer = ras.connect(port)) {
        peer.send(new Init(version, RasNetwork.addressBelow(port), Hashes.EMPTY));
        if (peer.next(Ack.class).filter(Ack::nack).isEmpty()) {
          throw new StackFailure(
              FailureKind.WRONG_DATA,
              "ras-version-nack",
              "rank 0 gave no nack to a RAS peer of version " + version);
        }
        if (!peer.getsClosed()) {
          throw new StackFailure(
              FailureKind.LEAK,
              "ras-version-closed",
              "rank 0 kept the connection of a RAS peer of version " + version);
        }
      }
    }
    RasStatusChecks.finish(job, ras);
  }

  @Scenario(
      id = "ras.tie-break",
      checks = "Of two RAS connections with one peer, the one that the lower address made is kept.",
      minRanks = 2)
  void tieBreak(Job job) {
    RasNetwork ras = formNetwork(job);
    Port port = ras.peerPort(job.rank(0));
    try (RasPeer older = ras.connect(port);
        RasPeer newer = ras.connect(port)) {
      requireAck(older.introduce(RasNetwork.addressBelow(port)), "a peer with a lower address");
      requireAck(
          newer.introduce(RasNetwork.addressBelow(port)),
          "the second connection of a peer with a lower address");
      if (!older.getsClosed()) {
        throw new StackFailure(
            FailureKind.LEAK,
            "ras-lower-address",
            "rank 0 kept both connections of a RAS peer with a lower address");
      }
      requireAlive(newer, "newer connection of a RAS peer with a lower address");
    }
    try (RasPeer older = ras.connect(port);
        RasPeer newer = ras.connect(port)) {
      requireAck(older.introduce(RasNetwork.addressAbove()), "a peer with a higher address");
      if (newer.introduce(RasNetwork.addressAbove()).isPresent()) {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            "ras-higher-address",
            "rank 0 replied to the second connection of a RAS peer with a higher address, and"
                + " should have closed it: when both sides connect at once and both take the newer"
                + " connection, both connections get closed");
      }
      requireAlive(older, "older connection of a RAS peer with a higher address");
    }
    RasStatusChecks.finish(job, ras);
  }

  @Scenario(
      id = "ras.late-stray",
      checks = "A RAS peer that is slow to speak does no harm after a stray that was slow too.",
      minRanks = 2)
  void lateStray(Job job) {
    RasNetwork ras = formNetwork(job);
    Port port = ras.peerPort(job.rank(0));
    port.visit(Stray.httpGet().late());
    job.settle();
    job.during(
        "after a stray had sent an HTTP GET once it was accepted, and then a peer of a wrong"
            + " version had paused after its hello",
        () -> {
          try (RasPeer peer = ras.connect(port)) {
            job.settle();
            peer.send(new Init(0, RasNetwork.addressBelow(port), Hashes.EMPTY));
            if (peer.next(Ack.class).isEmpty()) {
              throw new StackFailure(
                  FailureKind.REFUSAL,
                  "ras-slow-peer",
                  "rank 0 closed a new RAS connection with no reply");
            }
            peer.getsClosed();
          }
          RasStatusChecks.finish(job, ras);
        });
  }

  private static RasNetwork formNetwork(Job job) {
    RasNetwork ras = RasNetwork.of(job);
    ras.form();
    RasStatusChecks.awaitAllAlive(job, ras);
    return ras;
  }

  private static void requireAck(Optional<Ack> reply, String peer) {
    if (reply.isEmpty() || reply.get().nack()) {
      throw new StackFailure(
          FailureKind.REFUSAL,
          "ras-ack",
          "rank 0's RAS refused " + peer + (reply.isEmpty() ? ", with no reply" : ", with a nack"));
    }
  }

  /** A keep-alive on a connection that neither side needs is answered at once. */
  private static void requireAlive(RasPeer peer, String connection) {
    peer.send(new KeepAlive(Hashes.EMPTY, 0, Instant.now(), false));
    if (peer.next(KeepAlive.class).isEmpty()) {
      throw new StackFailure(
          FailureKind.REFUSAL,
          "ras-connection-kept",
          "rank 0 closed the " + connection + ", which it had to keep");
    }
  }
}
