package io.github.commskit.agent.internal;

import io.github.commskit.agent.internal.os.Children;
import io.github.commskit.agent.internal.os.Namespaces;
import io.github.commskit.agent.internal.os.Pipe;
import io.github.commskit.agent.internal.os.Spawner;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Command.ToolResult;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** Runs system tools such as ip, nft and rdma. */
final class Tools {
  /** The first directory has those that the kit brings to a pod. */
  private static final Map<String, String> ENVIRONMENT =
      Map.of("PATH", "/.comms/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin");

  private Tools() {}

  /** Input and errors are small, so the pipes can be served one after the other. */
  static ToolResult run(Children children, Command.RunTool command) throws IOException {
    Spawner.Child tool =
        children.start(
            () ->
                Namespaces.network(
                    command.anchor(),
                    () -> Spawner.spawn(command.arguments(), ENVIRONMENT, "/", 0)));
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try (Pipe output = tool.output();
        Pipe errors = tool.errors()) {
      try (Pipe input = tool.input()) {
        input.write(command.input().getBytes(StandardCharsets.UTF_8));
      }
      output.drain(text::writeBytes);
      errors.drain(text::writeBytes);
    }
    return new ToolResult(children.await(tool.pid()), text.toString(StandardCharsets.UTF_8));
  }
}
