package io.github.commskit.stacks.internal.bootstrap;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import io.github.commskit.rank.Deadline;
import io.github.commskit.stacks.internal.net.EventLoop;
import io.github.commskit.stacks.testing.Strays;
import io.github.commskit.wire.nccl.Addresses;
import io.github.commskit.wire.nccl.CheckIn;
import io.github.commskit.wire.nccl.Frames;
import io.github.commskit.wire.nccl.UniqueId;
import io.github.commskit.wire.nccl.WireProfile;
import io.github.commskit.wire.protocol.Hex;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Plays the real ranks of a captured job to a reference rank, and compares what it sends with what
 * those ranks took. Only addresses differ, since the ports are new.
 */
@Timeout(60)
class CapturedJobTest {
  private static final int CAPTURED_BARRIER_TAG = 0x55;

  private final List<Closeable> open = new ArrayList<>();
  private final Map<Integer, ServerSocket> standIns = new HashMap<>();
  private final ExecutorService rankThread = Executors.newSingleThreadExecutor();
  private WireProfile profile;
  private UniqueId id;
  private CheckIn checkIn;
  private ServerSocket successorListener;
  private InetSocketAddress messageAddress;
  private Socket next;
  private Socket previous;
  private Socket message;
  private int sentAhead;
  private final Map<Integer, InetSocketAddress> messageListeners = new HashMap<>();

  @AfterEach
  void closeAll() throws IOException {
    rankThread.shutdownNow();
    for (Closeable each : open) {
      each.close();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "mscclpp-0.9.0, mscclpp",
    "nccl-2.22.3.1,",
    "nccl-2.26.2.1,",
    "nccl-2.27.3.1,",
    "nccl-2.30.7.1,",
    "nccl-2.32.3.1,"
  })
  void sendsWhatRealRanksTook(String capture, String wire) throws Exception {
    JsonObject vector;
    try (InputStream in =
        getClass().getResourceAsStream("/vectors/" + capture + "-fulljob-n4.json")) {
      vector =
          JsonParser.parseString(new String(in.readAllBytes(), StandardCharsets.UTF_8))
              .getAsJsonObject();
    }
    profile = WireProfile.parse(wire == null ? capture : wire).orElseThrow();
    UniqueId captured = UniqueId.decode(Hex.decode(vector.get("uniqueIdHex").getAsString()));
    id = new UniqueId(captured.cookie(), standIn(captured.root()));
    ReferenceBootstrap rank =
        new ReferenceBootstrap(
            keep(EventLoop.start()), profile, Map.of("NCCL_SOCKET_IFNAME", "=lo"));
    Future<String> results =
        rankThread.submit(
            () -> {
              Deadline deadline = Deadline.afterMillis(20_000);
              rank.join(id.encode(), 3, 4, deadline);
              byte[] all = rank.allGather(Hex.decode("67000000"), deadline);
              rank.barrier(null, CAPTURED_BARRIER_TAG, deadline);
              rank.send(0, 7, Hex.decode("eb030000"), deadline);
              return Hex.encode(all) + " " + Hex.encode(rank.receive(2, 7, 4, deadline));
            });

    for (JsonElement element : vector.getAsJsonArray("exchanges")) {
      JsonObject exchange = element.getAsJsonObject();
      String meaning = exchange.get("meaning").getAsString();
      byte[] bytes = Hex.decode(exchange.get("hex").getAsString());
      if (exchange.get("by").getAsString().equals("real")) {
        play(meaning, bytes);
      } else {
        expect(meaning, bytes);
      }
    }
    assertThat(results.get()).isEqualTo("64000000650000006600000067000000 ea030000");
  }

  private void play(String meaning, byte[] bytes) throws IOException {
    if (meaning.contains("root answer")) {
      successorListener = listenerAt(redirect(bytes, 16));
      keep(Strays.connect(checkIn.answerAddress(), bytes));
    } else if (meaning.startsWith("hello on ring")) {
      // The capture lists frames whole, but a real rank sends its first length without waiting.
      previous =
          keep(
              Strays.connect(
                  checkIn.ringAddress(),
                  Frames.concat(bytes, Frames.header(profile.firstExchangeBytes()))));
      sentAhead = Frames.HEADER_BYTES;
    } else if (meaning.startsWith("tagged message: hello")) {
      message = keep(Strays.connect(messageAddress, bytes));
    } else if (meaning.startsWith("tagged message")) {
      message.getOutputStream().write(bytes);
    } else {
      if (isFirstExchange(meaning)) {
        messageListeners.put(meaning.charAt(meaning.length() - 1) - '0', redirect(bytes, 4));
      }
      (meaning.contains("from next") ? next : previous)
          .getOutputStream()
          .write(bytes, sentAhead, bytes.length - sentAhead);
      sentAhead = 0;
    }
  }

  private void expect(String meaning, byte[] bytes) throws IOException {
    Socket socket;
    if (meaning.contains("check-in")) {
      socket = accept(listenerAt(id.root()));
    } else if (meaning.startsWith("hello on ring")) {
      next = accept(successorListener);
      socket = next;
    } else if (meaning.startsWith("tagged send to ")) {
      socket =
          accept(
              listenerAt(messageListeners.get(meaning.charAt("tagged send to ".length()) - '0')));
    } else {
      socket = meaning.contains("to previous") ? previous : next;
    }
    byte[] sent = socket.getInputStream().readNBytes(bytes.length);
    if (meaning.contains("check-in")) {
      checkIn = CheckIn.decode(profile, Arrays.copyOfRange(sent, 16, sent.length));
      int answerAddress = sent.length - profile.answerBytes() - Addresses.BYTES;
      takePorts(sent, bytes, answerAddress, 2);
    } else if (isFirstExchange(meaning) && meaning.endsWith("slice 3")) {
      messageAddress = Addresses.decode(sent, 4);
      takePorts(sent, bytes, 4, profile.hasOwnMessageListener() ? 2 : 1);
    } else if (meaning.startsWith("proxy") && meaning.endsWith("slice 3")) {
      takePorts(sent, bytes, 4, 1);
    } else if (isFirstExchange(meaning)) {
      redirect(bytes, 4);
    }
    assertThat(Hex.encode(sent)).as(meaning).isEqualTo(Hex.encode(bytes));
  }

  private static boolean isFirstExchange(String meaning) {
    return meaning.startsWith("init record") || meaning.startsWith("address allGather");
  }

  private static void takePorts(byte[] from, byte[] to, int offset, int addresses) {
    for (int port = offset + 2;
        port < offset + addresses * Addresses.BYTES;
        port += Addresses.BYTES) {
      System.arraycopy(from, port, to, port, 2);
    }
  }

  /** Points the captured address at a listener of this test. */
  private InetSocketAddress redirect(byte[] bytes, int offset) throws IOException {
    InetSocketAddress address = standIn(Addresses.decode(bytes, offset));
    System.arraycopy(Addresses.encode(address), 0, bytes, offset, 4);
    return address;
  }

  private InetSocketAddress standIn(InetSocketAddress captured) throws IOException {
    if (!standIns.containsKey(captured.getPort())) {
      standIns.put(captured.getPort(), keep(new ServerSocket(0, 8, captured.getAddress())));
    }
    return (InetSocketAddress) standIns.get(captured.getPort()).getLocalSocketAddress();
  }

  private ServerSocket listenerAt(InetSocketAddress address) {
    return standIns.values().stream()
        .filter(each -> each.getLocalPort() == address.getPort())
        .findAny()
        .orElseThrow();
  }

  private Socket accept(ServerSocket listener) throws IOException {
    listener.setSoTimeout(10_000);
    Socket socket = keep(listener.accept());
    socket.setSoTimeout(10_000);
    return socket;
  }

  private <T extends Closeable> T keep(T closeable) {
    open.add(closeable);
    return closeable;
  }
}
