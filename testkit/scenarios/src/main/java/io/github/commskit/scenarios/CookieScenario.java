package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.FailureKind;
import io.github.commskit.Handshake;
import io.github.commskit.Job;
import io.github.commskit.Listener;
import io.github.commskit.Rank;
import io.github.commskit.Scenario;
import io.github.commskit.StackFailure;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

@CommsScenario(parallel = true)
class CookieScenario {
  private static final String VARIABLE = "NCCL_SOCKET_MAGIC";
  private static final long BUILT_IN = 0x564ab9f2fc4b9d6cL;

  private record Spelling(String text, long cookie) {}

  /** As C's strtoull reads them with base 0, when the whole text must be used up. */
  private static final List<Spelling> SPELLINGS =
      List.of(
          new Spelling("0X1234", 0x1234),
          new Spelling("4660", 0x1234),
          new Spelling("010", 8),
          new Spelling("0", 0),
          new Spelling("+5", 5),
          new Spelling(" 0x12", 0x12),
          new Spelling("-1", -1),
          new Spelling("0x1ffffffffffffffff", -1),
          new Spelling("", BUILT_IN),
          new Spelling("abcd", BUILT_IN),
          new Spelling("08", BUILT_IN),
          new Spelling("0x", BUILT_IN),
          new Spelling("0x12zz", BUILT_IN),
          new Spelling("0x12 ", BUILT_IN));

  @Scenario(
      id = "cookie.override",
      checks = "With the same NCCL_SOCKET_MAGIC everywhere, data flows.",
      needs = {Capability.TRANSPORT, Capability.COOKIE},
      ranks = 2)
  void override(Job job) {
    job.during(
        "with " + VARIABLE + "=" + overrideAll(job) + " on both ranks", () -> Link.runWhole(job));
  }

  @Scenario(
      id = "cookie.own-handle",
      checks = "With NCCL_SOCKET_MAGIC set, check takes the stack's own handle.",
      needs = {Capability.TRANSPORT, Capability.COOKIE, Capability.CHECK},
      ranks = 2)
  void ownHandle(Job job) {
    String value = overrideAll(job);
    Listener listener = job.rank(1).listen();
    for (Rank rank : job.ranks()) {
      Optional<String> refusal = rank.beginCheck(listener.handle()).error();
      if (refusal.isPresent()) {
        throw new StackFailure(
            FailureKind.REFUSAL,
            "own-handle-taken",
            rank
                + " refused the stack's own handle, made under the same cookie override "
                + VARIABLE
                + "="
                + value
                + ": "
                + refusal.get());
      }
    }
    listener.close();
  }

  @Scenario(
      id = "cookie.foreign-handle",
      checks = "Check refuses a handle made under another NCCL_SOCKET_MAGIC, or under none.",
      needs = {Capability.TRANSPORT, Capability.COOKIE, Capability.CHECK},
      ranks = 2)
  void foreignHandle(Job job) {
    Rank checker = job.rank(0);
    Rank maker = job.rank(1);
    String value = newValue(job);
    checker.process().setVariable(VARIABLE, value);
    for (Optional<String> foreign : List.of(Optional.of(newValue(job)), Optional.<String>empty())) {
      foreign.ifPresentOrElse(
          other -> maker.process().setVariable(VARIABLE, other),
          () -> maker.process().unsetVariable(VARIABLE));
      maker.process().restart();
      if (checker.beginCheck(maker.listen().handle()).succeeds()) {
        throw new StackFailure(
            FailureKind.WRONG_DATA,
            "foreign-handle-refused",
            checker
                + ", with "
                + VARIABLE
                + "="
                + value
                + ", took a foreign handle made under "
                + foreign.orElse("the built-in cookie"));
      }
    }
  }

  @Scenario(
      id = "cookie.default-refused",
      checks = "With NCCL_SOCKET_MAGIC set, a peer with the built-in cookie is turned away.",
      needs = {Capability.TRANSPORT, Capability.COOKIE, Capability.WIRE},
      ranks = 2)
  void defaultRefused(Job job) {
    String value = overrideAll(job);
    Rank peer = job.rank(0);
    peer.process().unsetVariable(VARIABLE);
    Acceptor acceptor = new Acceptor(job, job.rank(1));
    Handshake.of(job.stack(), acceptor.listener());
    Call intrusion =
        peer.connectionTo(Handshake.withCookie(acceptor.listener().handle(), BUILT_IN)).beginOpen();
    job.happensWithin(
        "the intruder to be dealt with",
        Jobs.shortTimeout(job).multipliedBy(4),
        () -> acceptor.hasAccepted() || intrusion.hasEnded());
    if (acceptor.tookAStray()) {
      throw new StackFailure(
          FailureKind.WRONG_DATA,
          "built-in-cookie-refused",
          "rank 1, with "
              + VARIABLE
              + "="
              + value
              + ", accepted a peer that has the built-in cookie");
    }
    peer.process().setVariable(VARIABLE, value);
    peer.process().restart();
    job.during("after a peer with the built-in cookie", () -> acceptor.admit(peer).useAndClose());
  }

  @Scenario(
      id = "cookie.spellings",
      checks = "NCCL_SOCKET_MAGIC is read as NCCL reads it.",
      needs = {Capability.TRANSPORT, Capability.COOKIE, Capability.WIRE},
      ranks = 2)
  void spellings(Job job) {
    List<String> wrong = new ArrayList<>();
    // A process reads the variable once, so each value takes a new one, two at a time.
    for (int first = 0; first < SPELLINGS.size(); first += job.size()) {
      List<Spelling> batch = SPELLINGS.subList(first, first + job.size());
      for (Rank rank : job.ranks()) {
        rank.process().setVariable(VARIABLE, batch.get(rank.index()).text());
        rank.process().restart();
      }
      for (Rank rank : job.ranks()) {
        Spelling spelling = batch.get(rank.index());
        long cookie = Handshake.of(job.stack(), rank.listen()).cookie();
        if (cookie != spelling.cookie()) {
          wrong.add(
              String.format(
                  "%s read %s=\"%s\" as the cookie 0x%x, where NCCL has 0x%x",
                  rank, VARIABLE, spelling.text(), cookie, spelling.cookie()));
        }
      }
    }
    if (!wrong.isEmpty()) {
      throw new StackFailure(FailureKind.WRONG_DATA, "cookie-spellings", String.join("\n", wrong));
    }
  }

  @Scenario(
      id = "cookie.bootstrap-unaffected",
      checks = "Ranks with different NCCL_SOCKET_MAGIC still meet: bootstrap has a cookie per job.",
      needs = Capability.ROOT,
      minRanks = 2)
  void bootstrapUnaffected(Job job) {
    job.ranks().forEach(rank -> rank.process().setVariable(VARIABLE, newValue(job)));
    job.during("with another " + VARIABLE + " on each rank", () -> Jobs.runWhole(job));
  }

  private static String overrideAll(Job job) {
    String value = newValue(job);
    job.ranks().forEach(rank -> rank.process().setVariable(VARIABLE, value));
    return value;
  }

  private static String newValue(Job job) {
    return "0x" + Long.toHexString(job.random().nextLong());
  }
}
