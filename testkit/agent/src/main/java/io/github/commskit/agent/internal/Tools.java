package io.github.commskit.agent.internal;

import io.github.commskit.agent.internal.os.Pipe;
import io.github.commskit.agent.internal.os.Reaper;
import io.github.commskit.agent.internal.os.Spawner;
import io.github.commskit.agent.internal.os.Visit;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Command.ToolResult;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** Runs system tools such as ip, nft and rdma. */
final class Tools {
  private static final Map<String, String> ENVIRONMENT =
      Map.of("PATH", "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");

  private Tools() {}

  /** Input and errors are small, so the pipes can be served one after the other. */
  static ToolResult run(Reaper reaper, Command.RunTool command) throws IOException {
    Reaper.Watched tool =
        reaper.watch(
            () ->
                Visit.network(
                    command.anchor(), () -> Spawner.spawn(command.arguments(), ENVIRONMENT, "/")));
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try (Pipe output = tool.child().output();
        Pipe errors = tool.child().errors()) {
      try (Pipe input = tool.child().input()) {
        input.write(command.input().getBytes(StandardCharsets.UTF_8));
      }
      output.drain(text::writeBytes);
      errors.drain(text::writeBytes);
    }
    return new ToolResult(tool.status().join(), text.toString(StandardCharsets.UTF_8));
  }
}
