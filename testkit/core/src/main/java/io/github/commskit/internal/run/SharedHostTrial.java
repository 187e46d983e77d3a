package io.github.commskit.internal.run;

import io.github.commskit.Capability;
import io.github.commskit.StackFailure;
import io.github.commskit.internal.Closer;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.fault.ListeningSockets;
import io.github.commskit.internal.observe.IdleWaiter;
import io.github.commskit.internal.session.DeclaredStack;
import io.github.commskit.internal.session.Exchange;
import io.github.commskit.internal.time.Timing;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.Status;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Finds out whether two copies of a stack's rank 0 can listen on one machine at once. */
record SharedHostTrial(TrialRanks trials, StackSurvey survey) {
  /** Says what is in the way, if anything. */
  Optional<String> conflict() {
    return Stream.concat(
            Stream.of(Optional.<String>empty()),
            survey.general().transports().stream().map(Optional::of).filter(this::runsHere))
        .flatMap(transport -> conflict(transport).stream())
        .findFirst()
        .map(what -> "the stack cannot run twice on one machine: " + what);
  }

  private boolean runsHere(Optional<String> transport) {
    DeclaredStack stack = survey.stack(transport);
    return stack.offers(Capability.TRANSPORT)
        && !stack.usesRdma()
        && !survey.general().unavailable().contains(transport.orElseThrow());
  }

  private Optional<String> conflict(Optional<String> transport) {
    try (Closer closer = new Closer()) {
      Set<Integer> first = ports(trials.start(transport, "-first", closer), transport);
      Set<Integer> second = ports(trials.start(transport, "-second", closer), transport);
      return second.stream()
          .filter(first::contains)
          .findFirst()
          .map(port -> "both copies listen on port " + port);
    } catch (KitException | StackFailure e) {
      return Optional.of(Text.firstLine(Text.messageOf(e)));
    }
  }

  /** Some stacks open their root only when rank 0 joins, so it joins a job that stays one short. */
  private Set<Integer> ports(TrialRanks.Trial trial, Optional<String> transport) {
    if (transport.isPresent()) {
      answer(trial, send(trial, "listen", Fields.NONE.with("as", 0)));
    } else if (survey.stack(transport).offers(Capability.ROOT)) {
      Exchange root = send(trial, "root", Fields.NONE.with("size", 2));
      answer(trial, root);
      byte[] id = root.read(fields -> fields.bytes("id"));
      Exchange join =
          send(trial, "join", Fields.NONE.with("id", id).with("rank", 0).with("size", 2));
      IdleWaiter.await(trial.monitor(), List.of(trial.client().process()));
      if (join.answer().isPresent()) {
        answer(trial, join);
      }
    }
    return ListeningSockets.of(trial.client().process()).stream()
        .map(socket -> socket.state().local().port())
        .collect(Collectors.toSet());
  }

  private static Exchange send(TrialRanks.Trial trial, String verb, Fields fields) {
    Duration limit = timing(trial).start(1);
    return trial
        .client()
        .send(trial.client().request(verb, fields.with("timeout", limit.toMillis())), limit, false);
  }

  private static void answer(TrialRanks.Trial trial, Exchange exchange) {
    String verb = "`" + exchange.verb() + "`";
    trial.monitor().await(verb, timing(trial).step(), () -> exchange.answer().isPresent());
    if (exchange.answer().filter(answer -> answer.status() == Status.OK).isEmpty()) {
      throw new KitException(
          verb + " failed: " + exchange.answer().map(Answer::text).orElse("no answer"));
    }
  }

  private static Timing timing(TrialRanks.Trial trial) {
    return trial.monitor().timing();
  }
}
