package io.github.commskit.wire.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.wire.Arbitrary;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class LinePropertiesTest {
  private static final int ROUNDS = 1000;

  private final Arbitrary any = new Arbitrary(1);

  private String textOf(String... pieces) {
    return String.join("", any.upTo(12, () -> any.oneOf(List.of(pieces))));
  }

  private static byte[] lineOf(ByteArrayOutputStream out) throws IOException {
    return new LineReader(new ByteArrayInputStream(out.toByteArray())).next().orElseThrow();
  }

  @Test
  void fieldsOfEachKindSurviveARequestAndAnAnswer() throws IOException {
    for (int round = 0; round < ROUNDS; round++) {
      long number = any.number() >>> 1;
      String text = textOf("a", "=", ",", "é", "@comms", "%20");
      byte[] data = any.bytes(any.below(40));
      int count = any.integer();
      List<Integer> ranks = any.upTo(5, any::integer);
      Fields sent =
          Fields.NONE.with("t", text).with("d", data).with("c", count).with("ranks", ranks);
      ByteArrayOutputStream asked = new ByteArrayOutputStream();
      new Request(number, "verb", sent).writeTo(asked);
      ByteArrayOutputStream answered = new ByteArrayOutputStream();
      answered.writeBytes(textOf("log", " ", "@comm", "é").getBytes(StandardCharsets.UTF_8));
      Answer.ok(number, sent).writeTo(answered);

      Request request = Request.parse(lineOf(asked));
      Answer answer = Answer.find(lineOf(answered)).orElseThrow();

      assertThat(List.of(request.number(), answer.number())).containsOnly(number);
      for (Fields got : List.of(request.fields(), answer.fields())) {
        assertThat(got.keys()).containsExactly("t", "d", "c", "ranks");
        assertThat(got.text("t")).isEqualTo(text);
        assertThat(got.bytes("d")).isEqualTo(data);
        assertThat(got.integer("c")).isEqualTo(count);
        assertThat(got.integers("ranks")).isEqualTo(ranks);
      }
    }
  }

  @Test
  void aDamagedRequestFailsOnlyWithTheTypedException() {
    byte[] valid = "12 allgather data=0aff ranks=0,2 timeout=5".getBytes(StandardCharsets.UTF_8);
    int malformed = 0;
    for (int round = 0; round < ROUNDS; round++) {
      byte[] line = any.damaged(valid);
      try {
        Request request = Request.parse(line);
        assertThat(Request.numberOf(line)).hasValue(request.number());
        Fields fields = request.fields();
        assertThat(Hex.encode(fields.bytes("data"))).isEqualToIgnoringCase(fields.text("data"));
        assertThat(fields.integers("ranks")).hasSameSizeAs(fields.list("ranks"));
      } catch (MalformedLineException e) {
        malformed++;
      }
    }
    assertThat(malformed).isBetween(1, ROUNDS - 1);
  }

  @Test
  void whichLinesAreTooLongDoesNotDependOnTheSplit() {
    int limit = 3;
    for (int round = 0; round < ROUNDS; round++) {
      String text = textOf("a", "bc", "\r", "\n") + "\n";
      List<String> all =
          Stream.of(text.substring(0, text.length() - 1).split("\n", -1))
              .map(line -> line.endsWith("\r") ? line.substring(0, line.length() - 1) : line)
              .toList();
      byte[] stream = text.getBytes(StandardCharsets.UTF_8);
      LineSplitter splitter = new LineSplitter(limit);
      boolean complained = false;
      for (int at = 0, count; at < stream.length; at += count) {
        count = 1 + any.below(stream.length - at);
        try {
          splitter.feed(stream, at, count);
        } catch (MalformedLineException e) {
          complained = true;
        }
      }

      List<String> fitting = all.stream().filter(line -> line.length() <= limit).toList();
      assertThat(
              Stream.generate(splitter::poll)
                  .takeWhile(Optional::isPresent)
                  .map(line -> new String(line.orElseThrow(), StandardCharsets.UTF_8)))
          .containsExactlyElementsOf(fitting);
      assertThat(complained).isEqualTo(fitting.size() < all.size());
    }
  }
}
