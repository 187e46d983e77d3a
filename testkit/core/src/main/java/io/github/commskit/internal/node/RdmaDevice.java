package io.github.commskit.internal.node;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonStreamParser;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Text;
import io.github.commskit.wire.agent.Endpoint;
import io.github.commskit.wire.agent.Observation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads a node's RDMA devices with {@code rdma}. */
public record RdmaDevice(NodeNetwork network) {
  public static final int UNKNOWN = -1;

  private static final List<String> SHOWN = List.of("type", "state", "mrlen", "src-addr");

  /** The tables of {@code rdma res}. */
  public enum Table {
    QUEUE_PAIR("qp", "lqpn"),
    COMPLETION_QUEUE("cq", "cqn"),
    MEMORY_REGION("mr", "mrn"),
    PROTECTION_DOMAIN("pd", "pdn"),
    CM_ID("cm_id", "cm-idn");

    public final String word;
    private final String numberKey;

    Table(String word, String numberKey) {
      this.word = word;
      this.numberKey = numberKey;
    }
  }

  /**
   * One row of a table.
   *
   * @param owner the process that made it; {@link #UNKNOWN} if its thread has ended or is out of
   *     sight, and 0 for the kernel
   * @param detail such as "queue pair type=RC state=RTS"
   */
  public record RdmaObject(
      Table table, String identity, int owner, String detail, Optional<Endpoint> listensAt) {}

  /**
   * The objects of these processes, which must have been observed with their threads: the kernel
   * names the thread that made each.
   *
   * @param alone whether nobody else on the host uses the device, so that those of ended threads
   *     are theirs too
   */
  public List<RdmaObject> objects(Observation observed, boolean alone) {
    Map<Integer, Integer> owners = new HashMap<>();
    for (Observation.ProcessState process : observed.processes()) {
      owners.put(process.task().id(), process.task().id());
      process.threads().forEach(thread -> owners.put(thread.id(), process.task().id()));
      if (alone
          && !network.isAClusters()
          && process.descriptors().stream()
              .anyMatch(descriptor -> descriptor.target().contains("/infiniband/uverbs"))) {
        owners.putIfAbsent(UNKNOWN, process.task().id());
      }
    }
    String batch =
        Stream.of(Table.values())
            .map(table -> "res show " + table.word + "\n")
            .collect(Collectors.joining());
    return parseObjects(network.runWithInput(batch, "rdma", "-j", "-b", "-")).stream()
        .filter(object -> owners.containsKey(object.owner()))
        .map(
            object ->
                new RdmaObject(
                    object.table(),
                    object.identity(),
                    owners.getOrDefault(object.owner(), 0),
                    object.detail(),
                    object.listensAt()))
        .toList();
  }

  /** Reads one JSON array per table. */
  static List<RdmaObject> parseObjects(String output) {
    List<RdmaObject> objects = new ArrayList<>();
    JsonStreamParser arrays = new JsonStreamParser(output);
    for (Table table : Table.values()) {
      if (!arrays.hasNext()) {
        throw new KitException("`rdma res` printed no " + table.word + " table: " + output);
      }
      for (JsonElement element : arrays.next().getAsJsonArray()) {
        JsonObject row = element.getAsJsonObject();
        if (row.has(table.numberKey)) {
          String detail =
              SHOWN.stream()
                  .filter(row::has)
                  .map(key -> " " + key + "=" + row.get(key).getAsString())
                  .collect(Collectors.joining());
          objects.add(
              new RdmaObject(
                  table,
                  table.word + " " + row.get("ifindex") + "/" + row.get(table.numberKey),
                  row.has("pid") ? row.get("pid").getAsInt() : row.has("comm") ? 0 : UNKNOWN,
                  Text.word(table).replace('-', ' ').replace("cm id", "CM id") + detail,
                  listenerIn(row)));
        }
      }
    }
    return objects;
  }

  private static Optional<Endpoint> listenerIn(JsonObject row) {
    return Optional.ofNullable(row.get("src-addr"))
        .map(JsonElement::getAsString)
        .filter(address -> row.get("state").getAsString().equals("LISTEN"))
        .map(
            address ->
                new Endpoint(
                    address.replaceAll("[\\[\\]]|:\\d+$", ""),
                    Integer.parseInt(address.replaceFirst(".*:", ""))));
  }

  /** The devices' own counters, summed. */
  public Map<String, Long> counters() {
    Map<String, Long> counters = new TreeMap<>();
    for (JsonElement link :
        JsonParser.parseString(network.run("rdma", "-j", "stat", "show", "link"))
            .getAsJsonArray()) {
      for (Map.Entry<String, JsonElement> field : link.getAsJsonObject().entrySet()) {
        JsonElement value = field.getValue();
        if (value.isJsonPrimitive()
            && value.getAsJsonPrimitive().isNumber()
            && !List.of("ifindex", "port").contains(field.getKey())) {
          counters.merge(field.getKey(), value.getAsLong(), Long::sum);
        }
      }
    }
    return counters;
  }
}
