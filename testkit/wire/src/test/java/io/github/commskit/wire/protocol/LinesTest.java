package io.github.commskit.wire.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LinesTest {
  private static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  @Test
  void writesRequestsAsTheProtocolShowsThem() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    Fields fields =
        Fields.NONE
            .with("data", new byte[] {10, -1})
            .with("ranks", List.of(0, 2))
            .with("timeout", 5000);
    new Request(4, "allgather", fields).writeTo(out);
    assertThat(out.toString(StandardCharsets.UTF_8))
        .isEqualTo("4 allgather data=0aff ranks=0,2 timeout=5000\n");
  }

  @Test
  void findsAnAnswerInAnUntidyLine() {
    Answer answer =
        Answer.find(bytes("INFO no newline@comms   7  ok  data=0aFF   empty= \r")).orElseThrow();
    assertThat(answer.number()).isEqualTo(7);
    assertThat(answer.fields().bytes("data")).containsExactly(10, -1);
    assertThat(answer.fields().bytes("empty")).isEmpty();
    assertThat(Answer.find(bytes("mail me@comms"))).isEmpty();
  }

  @Test
  void keepsAnErrorsTextOnOneLine() {
    Answer answer =
        Answer.find(bytes(Answer.error(5, "rank 1\nclosed a=b").toString())).orElseThrow();
    assertThat(answer.status()).isEqualTo(Status.ERROR);
    assertThat(answer.text()).isEqualTo("rank 1 closed a=b");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "@comms ok | `ok` stands where the request's number belongs",
        "@comms -1 ok | number is negative",
        "@comms 1 | ends before its status",
        "@comms 1 OK | `OK` is no status",
        "@comms 1 ok data=0a 0b | `0b` is not key=value",
        "@comms 1 ok data=0a data=0b | comes twice",
        "@comms 1 ok | `data=` is missing",
        "@comms 1 ok data=abc | odd number",
        "@comms 1 ok data=0x0a | `0x` at digit 0"
      })
  void saysWhatIsWrong(String line, String message) {
    assertThatThrownBy(() -> Answer.find(bytes(line)).orElseThrow().fields().bytes("data"))
        .isInstanceOf(MalformedLineException.class)
        .hasMessageContaining(message);
  }

  @Test
  void dataSurvivesAnySplitOfTheStream() throws IOException {
    Random random = new Random(2);
    List<byte[]> sent = new ArrayList<>();
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    for (int i = 0; i < 100; i++) {
      byte[] data = new byte[random.nextInt(1 << random.nextInt(18))];
      random.nextBytes(data);
      sent.add(data);
      new Request(i, "write", Fields.NONE.with("data", data)).writeTo(out);
    }
    byte[] stream = bytes(out.toString(StandardCharsets.UTF_8).replace("0\n", "0\r\n"));
    LineSplitter splitter = new LineSplitter();
    for (int at = 0, count; at < stream.length; at += count) {
      count = Math.min(stream.length - at, 1 + random.nextInt(1 << random.nextInt(12)));
      splitter.feed(stream, at, count);
    }
    for (byte[] data : sent) {
      assertThat(Request.parse(splitter.poll().orElseThrow()).fields().bytes("data"))
          .isEqualTo(data);
    }
    assertThat(splitter.poll()).isEmpty();
  }

  @Test
  void dropsOnlyTheLineThatIsTooLong() {
    LineSplitter splitter = new LineSplitter(4);
    assertThatThrownBy(() -> splitter.feed(bytes("1234\r\n12345"), 0, 11))
        .hasMessage("a line is longer than 4 bytes");
    splitter.feed(bytes("678\n\nend"), 0, 8);
    splitter.finish();
    assertThat(
            Stream.generate(splitter::poll)
                .takeWhile(Optional::isPresent)
                .map(line -> new String(line.get(), StandardCharsets.UTF_8)))
        .containsExactly("1234", "", "end");
  }

  @Test
  void carriesThirtyMebibytesAndShowsOnlyTheirStart() throws IOException {
    byte[] data = new byte[30 << 20];
    data[data.length - 1] = 7;
    ByteArrayOutputStream out = new ByteArrayOutputStream(61 << 20);
    Answer.ok(1, Fields.NONE.with("data", data)).writeTo(out);
    LineReader reader = new LineReader(new ByteArrayInputStream(out.toByteArray()));
    Answer answer = Answer.find(reader.next().orElseThrow()).orElseThrow();
    assertThat(Arrays.mismatch(answer.fields().bytes("data"), data)).isEqualTo(-1);
    assertThat(answer.toString()).hasSizeLessThan(400).endsWith("...(62914560 characters)");
    assertThat(reader.next()).isEmpty();
  }

  @Test
  void arbitraryLinesFailOnlyWithTheTypedException() {
    Random random = new Random(3);
    List<String> words = List.of("1", "ok", "error", " ", " ", "=", "a", "\r", "é", "@comms ");
    int malformed = 0;
    for (int i = 0; i < 5000; i++) {
      String line =
          random
              .ints(random.nextInt(9), 0, words.size())
              .mapToObj(words::get)
              .collect(Collectors.joining());
      try {
        assertThat(Answer.find(bytes("@comms " + line))).isPresent();
      } catch (MalformedLineException e) {
        malformed++;
      }
    }
    assertThat(malformed).isBetween(1, 4999);
  }
}
