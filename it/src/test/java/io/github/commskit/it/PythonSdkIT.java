package io.github.commskit.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;

/** comms_rank.py, got as a user with no checkout gets it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PythonSdkIT {
  private static final String PROBE =
      """
      import threading, comms_rank

      class Probe:
          aborted, idle_calls = threading.Event(), 0
          def on_idle(self, call): self.idle_calls += 1
          def on_root(self, call): raise OSError("no\\nroot")
          def on_join(self, call): print("noise", end="")
          def on_allgather(self, call): return call.data * len(call.group)
          def on_barrier(self, call): self.aborted.wait()
          def on_leave(self, call): assert self.idle_calls > 1
          def on_abort(self, call): self.aborted.set()
          def on_connect(self, call): raise comms_rank.Pending
          def on_write_batch(self, call): self.messages = call.messages
          def on_read_batch(self, call): return self.messages[::-1]

      comms_rank.serve(Probe(), "python probe", can=["deadline"])
      """;

  private static final String COMMUNICATORS =
      """
      import comms_rank

      class Probe:
          def on_root(self, call): return bytes([call.comm])
          def on_join(self, call): self.busy = call.nonblocking
          def on_leave(self, call): raise OSError(call.comm)
          def on_members(self, call): return call.comm, 9
          def on_split(self, call): raise ValueError(call.child, call.color, call.key)
          def on_shrink(self, call): raise ValueError(call.excluded, call.abort_parent)
          def on_enqueue(self, call): self.busy = False
          def on_exchange(self, call): return call.data + bytes([call.from_rank])
          def on_status(self, call):
              if self.busy: raise comms_rank.Pending

      comms_rank.serve(Probe(), "p", can=["nonblocking"], comm_transports=["ib"])
      """;

  private final Build build = Build.withNoPom();

  @BeforeAll
  void getTheFile() throws IOException {
    Tier.require(Tier.PYTHON);
    build.paste(Manual.lineWith("wrapping-a-stack.md", ":jar:python")).assertSucceeded();
    Files.writeString(build.directory().resolve("probe.py"), PROBE);
    Files.writeString(build.directory().resolve("communicators.py"), COMMUNICATORS);
  }

  /** The requests are a script's output, so that it can pause. */
  private List<String> answers(String script) {
    return answers(script, "probe.py");
  }

  private List<String> answers(String script, String program) {
    return Shell.run(
            "env",
            "-C",
            build.directory().toString(),
            "sh",
            "-c",
            "(" + script + ") | /usr/bin/python3 -B " + program + " 2>log")
        .lines()
        .toList();
  }

  @Test
  void answersEachKindOfRequest() {
    List<String> answers =
        answers(
            "printf '%s\\n"
                + "' '1 hello' '2 root size=1' '3 join id= rank=1 size=2 later=x' '4 allgather"
                + " data=0aFF' '5 barrier ranks=0' '6 connect as=0' '7 dance' '8 write-batch"
                + " data=01000000aa00000000' '9 read-batch sizes=1,1' '10 allgather data=x'");

    assertThat(answers.subList(0, 9))
        .containsExactly(
            "@comms 1 ok protocol=1 stack=python_probe can=bootstrap,abort,batch,deadline",
            "@comms 2 error OSError: no root",
            "@comms 3 ok",
            "@comms 4 ok data=0aff0aff",
            "@comms 5 unsupported ranks= needs the capability groups",
            "@comms 6 pending",
            "@comms 7 unsupported no verb dance",
            "@comms 8 ok",
            "@comms 9 ok data=0000000001000000aa");
    assertThat(answers.get(9)).startsWith("@comms 10 error ValueError");
    assertThat(build.directory().resolve("log")).content().contains("noise");
  }

  @Test
  void abortReachesAnOpenRequestAndIdleRunsBetweenRequests() {
    assertThat(answers("echo 1 barrier; echo 2 abort; sleep 3; echo 3 leave"))
        .containsExactlyInAnyOrder("@comms 1 ok", "@comms 2 ok", "@comms 3 ok");
  }

  @Test
  void quitEndsAProgramThatIsStuck() {
    assertThat(answers("echo 1 barrier; echo 2 quit")).isEmpty();
  }

  @Test
  void answersTheRequestsAboutCommunicators() {
    String requests =
        "'1 hello' '2 root size=1 comm=7' '3 join id= rank=0 size=1 nonblocking=1' '4 status' '5"
            + " enqueue' '6 status' '7 members comm=3' '8 split as=2 key=-1' '9 shrink as=1"
            + " exclude=1,2 abort=1' '10 exchange to=1 data=aa from=2 bytes=2' '11 leave' '12 leave"
            + " comm=0'";

    assertThat(answers("printf '%s\\n' " + requests, "communicators.py"))
        .containsExactly(
            "@comms 1 ok protocol=1 stack=p"
                + " can=join,communicators,split,shrink,async-error,peer-data,nonblocking"
                + " comm-transports=ib",
            "@comms 2 ok id=07",
            "@comms 3 ok",
            "@comms 4 ok state=busy",
            "@comms 5 ok",
            "@comms 6 ok state=ready",
            "@comms 7 ok rank=3 size=9",
            "@comms 8 error ValueError: (2, None, -1)",
            "@comms 9 error ValueError: ([1, 2], True)",
            "@comms 10 ok data=aa02",
            "@comms 11 error OSError: None",
            "@comms 12 error OSError: 0");
  }
}
