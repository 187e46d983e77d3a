package io.github.commskit.internal.fault;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.internal.node.LocalPrograms;
import io.github.commskit.wire.agent.CallRule;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A real program's calls are interrupted and cut short only where signal(7) says they can be. */
class InterruptionsTest {
  private static LocalPrograms programs;
  private static String program;

  @BeforeAll
  static void build() throws Exception {
    programs = new LocalPrograms();
    program = programs.compile("calls");
  }

  @AfterAll
  static void close() {
    Optional.ofNullable(programs).ifPresent(LocalPrograms::close);
  }

  @ParameterizedTest
  @CsvSource(
      textBlock =
          """
          true,  INTERRUPT, recv,                    recv=1
          true,  INTERRUPT, handler recv,            recv=EINTR
          true,  INTERRUPT, restarting-handler recv, recv=1
          true,  INTERRUPT, crash-handler recv,      recv=1
          true,  INTERRUPT, handler blocked recv,    recv=1
          true,  INTERRUPT, timeout recv,            recv=EINTR
          true,  INTERRUPT, poll,                    poll=1
          true,  INTERRUPT, restarting-handler poll, poll=EINTR
          true,  INTERRUPT, epoll,                   epoll=EINTR
          true,  SHORTEN,   send,                    send=64
          true,  SHORTEN,   restarting-handler send, send=3
          true,  SHORTEN,   timeout send,            send=3
          true,  SHORTEN,   try-send,                send=3
          false, INTERRUPT, recv,                    recv=EINTR
          false, INTERRUPT, poll,                    poll=EINTR
          false, SHORTEN,   send,                    send=3
          """)
  void aCallGives(boolean plain, CallRule.Effect effect, String steps, String result) {
    LocalPrograms.Started started =
        programs.start(plain, List.of((program + (plain ? " " + steps : "")).split(" ", -1)));
    started
        .process()
        .handle()
        .tracer()
        .intercept(
            new CallRule(
                Map.of("send", 3, "recv", 3, "poll", 0, "epoll_wait", 0),
                "",
                0,
                0,
                effect,
                Integer.MAX_VALUE));
    if (!plain) {
      started.tell(steps);
    }

    assertThat(started.finish().lines()).containsExactly(result);
  }
}
