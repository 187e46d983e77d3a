package io.github.commskit.internal.observe;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.google.gson.JsonStreamParser;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.observe.Holding.Kind;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.internal.runtime.NodeTools;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Reads a guest's RDMA device with {@code rdma}. A guest has one rank, so all on it is that rank's.
 */
public final class RdmaDevice {
  private record Table(String name, String number, Kind kind) {}

  private static final List<Table> TABLES =
      List.of(
          new Table("qp", "lqpn", Kind.QUEUE_PAIR),
          new Table("cq", "cqn", Kind.COMPLETION_QUEUE),
          new Table("mr", "mrn", Kind.MEMORY_REGION),
          new Table("pd", "pdn", Kind.PROTECTION_DOMAIN));
  private static final List<String> SHOWN = List.of("type", "state", "mrlen");

  private RdmaDevice() {}

  static List<Holding> objects(Node node) {
    if (node.kind() != Node.Kind.GUEST) {
      return List.of();
    }
    String batch =
        TABLES.stream()
            .map(table -> "res show " + table.name() + "\n")
            .collect(Collectors.joining());
    return parseObjects(new NodeTools(node).runWithInput(batch, "rdma", "-j", "-b", "-"));
  }

  /** Reads one JSON array per table. */
  static List<Holding> parseObjects(String output) {
    List<Holding> objects = new ArrayList<>();
    JsonStreamParser arrays = new JsonStreamParser(output);
    for (Table table : TABLES) {
      if (!arrays.hasNext()) {
        throw new KitException("`rdma res` printed no " + table.name() + " table: " + output);
      }
      for (JsonElement element : arrays.next().getAsJsonArray()) {
        JsonObject row = element.getAsJsonObject();
        if (row.has(table.number())) {
          String detail =
              SHOWN.stream()
                  .filter(row::has)
                  .map(key -> " " + key + "=" + row.get(key).getAsString())
                  .collect(Collectors.joining());
          objects.add(
              new Holding(
                  table.kind(),
                  table.name() + " " + row.get(table.number()),
                  table.kind().noun() + detail));
        }
      }
    }
    return objects;
  }

  public static Map<String, Long> counters(Node node) {
    Map<String, Long> counters = new TreeMap<>();
    if (node.kind() == Node.Kind.GUEST) {
      for (JsonElement link :
          JsonParser.parseString(new NodeTools(node).run("rdma", "-j", "stat", "show", "link"))
              .getAsJsonArray()) {
        link.getAsJsonObject()
            .asMap()
            .forEach(
                (name, value) -> {
                  if (value.isJsonPrimitive()
                      && value.getAsJsonPrimitive().isNumber()
                      && !name.equals("ifindex")
                      && !name.equals("port")) {
                    counters.merge(name, value.getAsLong(), Long::sum);
                  }
                });
      }
    }
    return counters;
  }
}
