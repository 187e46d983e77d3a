package io.github.commskit.internal.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.DescriptorLimit;
import io.github.commskit.FailureKind;
import io.github.commskit.Fault;
import io.github.commskit.SystemCallFault;
import io.github.commskit.SystemCalls;
import io.github.commskit.internal.node.LocalPrograms;
import io.github.commskit.wire.agent.Observation;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Faults that are in force together, on a real process. */
class ProcessFaultsTest {
  private static LocalPrograms programs;
  private static String executable;

  private final Faults faults = new Faults(programs.timeline());
  private final LocalPrograms.Started program = programs.start(false, List.of(executable, "poll"));

  @BeforeAll
  static void build() throws Exception {
    programs = new LocalPrograms();
    executable = programs.compile("calls");
  }

  @AfterAll
  static void closeAll() {
    Optional.ofNullable(programs).ifPresent(LocalPrograms::close);
  }

  @BeforeEach
  void awaitItsSockets() {
    program.line(1);
  }

  @AfterEach
  void close() {
    program.process().kill();
    faults.close();
  }

  private ProcessFaults process() {
    return new ProcessFaults(program.process(), faults, programs.monitor(), LocalPrograms.LIMIT);
  }

  private SystemCalls calls(String name) {
    return ChosenCalls.named(program::process, faults, List.of(name));
  }

  private String ask(String step) {
    int next = program.lines().size() + 1;
    program.tell(step);
    return program.line(next);
  }

  private SystemCallFault heldAtASend() {
    SystemCallFault hold = calls("send").hold();
    program.tell("send");
    LocalPrograms.await("the held call", () -> hold.hits() == 1);
    return hold;
  }

  private long bytesThatArrived() {
    return program.process().handle().observe(Observation.Part.SOCKETS).sockets().stream()
        .mapToLong(Observation.SocketState::receiveQueue)
        .sum();
  }

  @Test
  void aHeldCallIsNotMadeWhileTheProcessIsFrozen() {
    Fault hold = heldAtASend();
    Fault frozen = process().freeze();
    hold.undo();
    assertThat(bytesThatArrived()).isZero();
    assertThat(program.process().isFrozen()).isTrue();

    frozen.undo();
    assertThat(program.line(2)).isEqualTo("send=64");
    assertThat(bytesThatArrived()).isEqualTo(64);
    assertThat(program.process().isFrozen()).isFalse();
  }

  @Test
  void aHeldCallOutlastsAFreeze() {
    Fault hold = heldAtASend();
    process().freeze().undo();
    assertThat(bytesThatArrived()).isZero();
    assertThat(program.process().isFrozen()).isTrue();

    hold.undo();
    assertThat(program.line(2)).isEqualTo("send=64");
  }

  @Test
  void aCallThatIsLetGoStillMeetsTheOtherFaults() {
    Fault first = heldAtASend();
    SystemCallFault second = calls("send").hold();
    calls("send").shorten(3);
    first.undo();
    assertThat(second.hits()).isEqualTo(1);
    assertThat(bytesThatArrived()).isZero();

    second.undo();
    assertThat(program.line(2)).isEqualTo("send=3");
  }

  @Test
  void aProcessThatIsHeldCanBeKilled() {
    heldAtASend();

    assertThat(program.process().kill()).isEqualTo(1);
    LocalPrograms.await("its end", program.process()::hasExited);
  }

  @Test
  void theShorterOfTwoCutsHolds() {
    Fault three = calls("send").shorten(3);
    calls("send").shorten(5);
    assertThat(ask("send")).isEqualTo("send=3");

    three.undo();
    assertThat(ask("send")).isEqualTo("send=5");
  }

  /** The program has six descriptors. */
  @Test
  void theLowerOfTwoDescriptorLimitsHolds() {
    String usual = ask("limit");
    Fault two = process().limitDescriptors(2);
    DescriptorLimit four = process().limitDescriptors(4);
    assertThat(ask("limit")).isEqualTo("limit=8");

    two.undo();
    assertThat(ask("limit")).isEqualTo("limit=10");
    assertThat(four.holds()).isTrue();
    four.undo();
    assertThat(ask("limit")).isEqualTo(usual);
  }

  @Test
  void onlyTheChosenCallFails() {
    SystemCallFault fault = calls("listen").nth(2).fail("EACCES");

    assertThat(Stream.of("listen", "listen", "listen").map(this::ask))
        .containsExactly("listen=0", "listen=error", "listen=0");
    assertThat(fault.hits()).isEqualTo(1);
    assertThat(fault.sites()).extracting(SystemCallFault.Site::nth).containsExactly(1, 2, 3);
  }

  @Test
  void aCallFaultThatIsUndoneExplainsNoHang() {
    SystemCallFault inForce = calls("poll").fail();
    calls("listen").fail().undo();

    assertThat(faults.takeCallFaults(FailureKind.HANG)).singleElement().isSameAs(inForce);
  }

  @Test
  void anErrorMayExplainALaterLeakAndAHoldMayNot() {
    SystemCallFault failed = calls("listen").fail();
    SystemCallFault held = calls("send").hold();
    List.of(failed, held).forEach(Fault::undo);

    assertThat(faults.takeCallFaults(FailureKind.LEAK)).singleElement().isSameAs(failed);
  }
}
