package io.github.commskit.internal.runtime;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.wire.agent.Command;
import java.util.List;
import java.util.regex.Pattern;
import org.opentest4j.TestAbortedException;

/** Runs system tools on a node's network. */
public record NodeTools(Node node) {
  /** What ip, tc and nft say when the kernel was built without a feature. */
  private static final Pattern KERNEL_LACKS =
      Pattern.compile(
          "(?i)kind is unknown|unknown device type|not supported|Could not process rule: No such"
              + " file");

  public String run(String... command) {
    return runWithInput("", command);
  }

  /** Gives the tool's output. Skips the scenario if this machine lacks the tool or the feature. */
  public String runWithInput(String input, String... command) {
    Command.ToolResult result;
    try {
      result = node.agent().call(new Command.RunTool(node.anchor(), List.of(command), input));
    } catch (AgentClient.Refusal e) {
      throw new TestAbortedException(
          e.getMessage()
              + "; install it with `sudo apt-get install "
              + (command[0].equals("nft") ? "nftables" : "iproute2")
              + "`");
    }
    if (result.status() == 0) {
      return result.output();
    }
    String failure =
        "`"
            + String.join(" ", command)
            + "` failed on "
            + node.hostName()
            + ": "
            + result.output().strip();
    if (KERNEL_LACKS.matcher(result.output()).find()) {
      throw new TestAbortedException(
          "the kernel lacks a feature; load its module, or use another kernel. " + failure);
    }
    throw new KitException(failure);
  }
}
