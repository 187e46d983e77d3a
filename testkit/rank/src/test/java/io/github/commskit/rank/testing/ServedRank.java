package io.github.commskit.rank.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import io.github.commskit.rank.RankProgram;
import io.github.commskit.rank.StackFactory;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.Status;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A rank program on threads of this JVM, driven through the protocol's lines. */
public final class ServedRank implements AutoCloseable {
  private final BlockingQueue<Answer> answers = new LinkedBlockingQueue<>();
  private final OutputStream requests;
  private final Thread program;
  private int number;

  public ServedRank(StackFactory factory, Map<String, String> environment) throws IOException {
    Pipe pipe = Pipe.open();
    requests = Channels.newOutputStream(pipe.sink());
    OutputStream out =
        new ByteArrayOutputStream() {
          @Override
          public void flush() {
            answers.add(Answer.find(toByteArray()).orElseThrow());
            reset();
          }
        };
    program =
        new Thread(
            () -> {
              try (InputStream in = Channels.newInputStream(pipe.source())) {
                RankProgram.serve(factory, environment, in, out);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
            });
    program.start();
  }

  public void send(String request) throws IOException {
    requests.write((++number + " " + request + "\n").getBytes(StandardCharsets.UTF_8));
  }

  public Answer next() throws IOException {
    try {
      Answer answer = answers.poll(30, TimeUnit.SECONDS);
      assertNotNull(answer, "no answer to request " + number);
      return answer;
    } catch (InterruptedException e) {
      throw new IOException(e);
    }
  }

  public boolean hasAnswered() {
    return !answers.isEmpty();
  }

  public Answer ask(String request) throws IOException {
    send(request);
    return next();
  }

  public Fields nextOk() throws IOException {
    return expect(Status.OK, next()).fields();
  }

  public String nextError() throws IOException {
    return expect(Status.ERROR, next()).text();
  }

  public Fields ok(String request) throws IOException {
    send(request);
    return nextOk();
  }

  public String error(String request) throws IOException {
    send(request);
    return nextError();
  }

  private static Answer expect(Status status, Answer answer) {
    assertThat(answer.status()).as("%s", answer).isEqualTo(status);
    return answer;
  }

  public boolean hasEnded() throws InterruptedException {
    program.join(30_000);
    return !program.isAlive();
  }

  @Override
  public void close() throws IOException, InterruptedException {
    requests.close();
    assertThat(hasEnded()).as("the program ended with its input").isTrue();
  }
}
