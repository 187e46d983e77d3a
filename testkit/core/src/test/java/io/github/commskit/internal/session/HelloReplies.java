package io.github.commskit.internal.session;

import io.github.commskit.wire.protocol.Answer;
import java.nio.charset.StandardCharsets;

/** Makes answers to {@code hello} for tests. */
public final class HelloReplies {
  private HelloReplies() {}

  public static HelloReply of(String fields) {
    return HelloReply.parse(
        Answer.find(("@comms 1 ok protocol=1 " + fields).getBytes(StandardCharsets.UTF_8))
            .orElseThrow()
            .fields());
  }
}
