package io.github.commskit.internal.agent;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.commskit.internal.Background;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.time.KitClock;
import io.github.commskit.internal.time.Polling;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Frame;
import io.github.commskit.wire.agent.SocketStreams;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The client against an agent whose frames the test reads and writes. */
class AgentClientTest {
  private final KitClock clock = KitClock.start();
  private final List<String> events = new CopyOnWriteArrayList<>();
  private volatile Optional<String> end = Optional.empty();
  private SocketChannel agent;
  private DataInputStream fromKit;
  private AgentClient client;

  @BeforeEach
  void connect(@TempDir Path directory) throws IOException {
    try (AgentListener listener = new AgentListener(directory.resolve("a"))) {
      agent = SocketChannel.open(UnixDomainSocketAddress.of(listener.path()));
      fromKit = new DataInputStream(SocketStreams.input(agent));
      client =
          listener.await(new AgentLocation("the test", () -> end), Duration.ofSeconds(30), clock);
    }
  }

  @AfterEach
  void close() throws IOException {
    client.close();
    agent.close();
    clock.close();
  }

  private Frame nextFrame() throws IOException {
    return Frame.read(fromKit).orElseThrow();
  }

  private void send(Frame.Kind kind, int id, String text) throws IOException {
    new Frame(kind, id, text).write(SocketStreams.output(agent));
  }

  @Test
  void matchesAnswersThatComeOutOfOrderAndTellsARefusalFromAResult() throws IOException {
    CompletableFuture<Integer> first = Background.start(() -> client.call(new Command.Kill(1)));
    Frame firstCall = nextFrame();
    CompletableFuture<Integer> second = Background.start(() -> client.call(new Command.Kill(2)));

    send(Frame.Kind.FAILURE, nextFrame().id(), "no such process");
    send(Frame.Kind.RESULT, firstCall.id(), "3");

    assertThat(firstCall.text()).isEqualTo("Kill {\"process\":1}");
    assertThat(first.join()).isEqualTo(3);
    assertThatThrownBy(() -> Background.join(second))
        .isInstanceOf(AgentClient.Refusal.class)
        .hasMessage("no such process");
    assertThat(client.loss()).isEmpty();
  }

  @Test
  void aLostAgentEndsEveryWaitWithItsCause() throws IOException {
    client.subscribe(5, new Recording());
    CompletableFuture<Boolean> call = Background.start(() -> client.call(new Command.Ping()));
    nextFrame();
    send(Frame.Kind.STDOUT, 5, "hi");

    end = Optional.of("it ran out of memory");
    agent.close();

    assertThatThrownBy(() -> Background.join(call))
        .hasMessageContainingAll("the agent in the test has gone", "it ran out of memory");
    Polling.holdsWithin("the program's event", Duration.ofSeconds(30), () -> events.size() == 2);
    assertThat(events).containsExactly("stdout hi", "lost");
  }

  @Test
  void anAgentThatDoesNotAnswerIsGivenUp() {
    assertThatThrownBy(() -> client.call(new Command.Ping(), Duration.ofMillis(100)))
        .hasMessageContaining("did not answer within 0.1 s");
    assertThat(client.loss()).isPresent();
  }

  @Test
  void aLargeInputArrivesWholeAndInPiecesThatLetCallsThrough() throws IOException {
    byte[] input = new byte[1 << 20];
    new Random(1).nextBytes(input);
    client.write(5, input);
    client.endInput(5);

    ByteArrayOutputStream arrived = new ByteArrayOutputStream();
    for (Frame frame = nextFrame(); frame.kind() == Frame.Kind.STDIN; frame = nextFrame()) {
      assertThat(frame.body().length).isLessThan(input.length);
      arrived.write(frame.body());
    }
    assertThat(arrived.toByteArray()).isEqualTo(input);
  }

  private final class Recording implements ProgramListener {
    @Override
    public void onStdout(byte[] bytes) {
      events.add("stdout " + new String(bytes, StandardCharsets.UTF_8));
    }

    @Override
    public void onStderr(byte[] bytes) {}

    @Override
    public void onDescriptors(int count) {}

    @Override
    public void onOutOfMemory(long bytes) {}

    @Override
    public void onExit(int waitStatus) {}

    @Override
    public void onAgentLost(KitException cause) {
      events.add("lost");
    }
  }
}
