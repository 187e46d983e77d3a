package io.github.commskit.stacks.internal.ras;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.github.commskit.stacks.testing.OwnSockets;
import io.github.commskit.stacks.testing.Ranks;
import io.github.commskit.stacks.testing.Strays;
import io.github.commskit.wire.nccl.Addresses;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class RasServiceTest {
  private InetSocketAddress clientPort;
  private Ranks ranks;

  @BeforeEach
  void formAJob() throws IOException {
    clientPort = new InetSocketAddress("127.0.0.1", OwnSockets.freePort());
    ranks = new Ranks(3, "NCCL_RAS_ENABLE", "1", "NCCL_RAS_ADDR", Addresses.format(clientPort));
    ranks.join();
  }

  @AfterEach
  void endTheRanks() throws Exception {
    ranks.close();
  }

  private String ask(String commands) throws IOException {
    try (Socket client = Strays.connect(clientPort, commands.getBytes(StandardCharsets.UTF_8))) {
      return new String(client.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  @Test
  void answersCommandsAsNcclDoes() throws IOException {
    assertThat(
            ask("client protocol 99\r\nTIMEOUT x\nTIMEOUT 9.5\nbogus\nMONITOR\nVERBOSE STATUS\n"))
        .startsWith(
            "SERVER PROTOCOL 2\n"
                + "ERROR: Invalid timeout value x\n"
                + "OK\n"
                + "ERROR: Unknown command bogus\n"
                + "OK\n")
        .contains("    0         1         1         3         3         3   RUNNING      OK\n")
        .endsWith("Errors\n======\n\nWarnings\n========\n\n");
    assertThat(ask("x".repeat(1024))).isEmpty();
  }

  @Test
  void reportsOnlyTheJobsThatAreRunning() throws IOException {
    ranks.all(rank -> "leave");
    ranks.join();
    ranks.get(1).ok("leave");
    JsonObject status =
        JsonParser.parseString(ask("SET FORMAT json\nSTATUS\n").substring("OK\n".length()))
            .getAsJsonObject();
    assertThat(status.get("communicators_count").getAsInt()).isEqualTo(1);
    JsonObject job = status.getAsJsonArray("communicators").get(0).getAsJsonObject();
    assertThat(job.getAsJsonArray("ranks")).hasSize(2);
    assertThat(job.getAsJsonArray("missing_ranks").get(0).getAsJsonObject().get("rank").getAsInt())
        .isEqualTo(1);
  }
}
