package io.github.commskit.scenarios;

import io.github.commskit.Call;
import io.github.commskit.Capability;
import io.github.commskit.CommsScenario;
import io.github.commskit.Job;
import io.github.commskit.ProtocolBreach;
import io.github.commskit.Scenario;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collections;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The data path as NCCL's proxy drives it. */
@CommsScenario(ranks = 2, needs = Capability.TRANSPORT, parallel = true)
class TransportBatchScenario {
  /** Each round goes through a pool of 32 requests; together they pass NCCL's 256 slots. */
  private static final int MESSAGES = 32;

  private static final int ROUNDS = 9;
  private static final int SMALL = 2000;
  private static final int LARGE = 96 << 10;
  private static final int SPARE_ROOM = 64;

  @Scenario(
      id = "transport.pipelined",
      checks = "With several requests in flight, messages arrive whole and in order.",
      onlyFor = "batch")
  void pipelined(Job job) {
    run(job, "with several requests in flight", false, false);
  }

  @Scenario(
      id = "transport.grouped",
      checks = "Receives that form one request each get the message with their tag, and its size.",
      onlyFor = "tags")
  void grouped(Job job) {
    run(job, "with grouped receives", true, false);
  }

  @Scenario(
      id = "transport.flush",
      checks = "A flush after each receive ends, and leaves the data as it is.",
      onlyFor = "flush")
  void flush(Job job) {
    run(job, "with a flush after each receive", false, true);
  }

  private static void run(Job job, String circumstance, boolean tagged, boolean flush) {
    Link link = Link.open(job);
    for (int round = 0; round < ROUNDS; round++) {
      // Large messages come in the first round alone, which keeps the scenario short.
      List<byte[]> messages = messages(job, round == 0 ? LARGE : SMALL);
      job.during(circumstance, () -> transfer(job, link, messages, tagged, flush));
    }
    link.useAndClose();
  }

  /** Neighbours differ in size, and one message is empty. */
  private static List<byte[]> messages(Job job, int largest) {
    int empty = job.random().nextInt(MESSAGES);
    return IntStream.range(0, MESSAGES)
        .map(i -> i == empty ? 0 : i % 4 == 0 ? largest - i : 1 + i + 64 * job.random().nextInt(16))
        .mapToObj(job::payload)
        .toList();
  }

  private static void transfer(
      Job job, Link link, List<byte[]> messages, boolean tagged, boolean flush) {
    List<Integer> places = IntStream.range(0, MESSAGES).boxed().toList();
    // With tags, neighbours are sent in reverse. That stays within a group of 2, 4 or 8.
    List<Integer> sendOrder = places.stream().map(place -> tagged ? place ^ 1 : place).toList();
    Map<String, String> write = new LinkedHashMap<>();
    Map<String, String> read = new LinkedHashMap<>();
    write.put("to", String.valueOf(link.out().number()));
    read.put("from", String.valueOf(link.in().number()));
    // Equal room for all, so that a message in the wrong place shows as wrong data.
    int room =
        messages.stream().mapToInt(message -> message.length).max().orElseThrow() + SPARE_ROOM;
    read.put("sizes", commas(Collections.nCopies(MESSAGES, room)));
    if (tagged) {
      write.put("tags", commas(sendOrder));
      read.put("tags", commas(places));
    }
    if (flush) {
      read.put("flush", "1");
    }
    write.put(
        "data", HexFormat.of().formatHex(framed(sendOrder.stream().map(messages::get).toList())));
    Call reading = link.in().rank().beginRequest("read-batch", read);
    job.awaitAll(List.of(reading, link.out().rank().beginRequest("write-batch", write)));
    ByteBuffer got = ByteBuffer.wrap(reading.data()).order(ByteOrder.LITTLE_ENDIAN);
    for (int place : places) {
      link.requireSame(
          "`read-batch`, in message " + place, nextFrame(link, got), messages.get(place));
    }
  }

  private static String commas(List<Integer> numbers) {
    return numbers.stream().map(String::valueOf).collect(Collectors.joining(","));
  }

  private static byte[] framed(List<byte[]> messages) {
    int bytes = messages.stream().mapToInt(message -> Integer.BYTES + message.length).sum();
    ByteBuffer frames = ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
    messages.forEach(message -> frames.putInt(message.length).put(message));
    return frames.array();
  }

  private static byte[] nextFrame(Link link, ByteBuffer frames) {
    int length = frames.remaining() < Integer.BYTES ? -1 : frames.getInt();
    if (length < 0 || length > frames.remaining()) {
      throw new ProtocolBreach(
          link.in().rank()
              + "'s answer to `read-batch` must have one frame for each size: a length of 4 bytes,"
              + " then the message");
    }
    byte[] message = new byte[length];
    frames.get(message);
    return message;
  }
}
