package io.github.commskit.internal.fault;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.node.Node;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Gives a node's settings their values, and confirms them. It changes only those that differ. */
final class NodeSettings {
  private static final Pattern COUNT =
      Pattern.compile("(?:counter packets|Sent \\d+ bytes) (\\d+)");
  private static final Path HOSTS = Path.of("/etc/hosts");
  private static final Path RESOLVER = Path.of("/etc/resolv.conf");

  private final Node node;
  private final Map<Setting, String> applied = new HashMap<>();

  /** That of a setting's first value, which found the node as it was. The earliest comes first. */
  private final Map<Setting, Runnable> undoing = new LinkedHashMap<>();

  /** The packets of earlier values, because the kernel's count goes with the rule. */
  private final Map<Setting, Long> counted = new HashMap<>();

  NodeSettings(Node node) {
    this.node = node;
  }

  /** After an exception, another call can still bring the node to any state. */
  void become(Map<Setting, String> wanted) {
    Closer unwanted = new Closer();
    for (Setting setting : undoing.keySet()) {
      if (!wanted.containsKey(setting)) {
        unwanted.onClose(() -> Objects.requireNonNull(undoing.remove(setting)).run());
        unwanted.onClose(() -> retire(setting));
      }
    }
    unwanted.close();
    wanted.forEach(
        (setting, value) -> {
          if (!value.equals(applied.get(setting))) {
            retire(setting);
            apply(setting, value, undo -> undoing.putIfAbsent(setting, undo));
            applied.put(setting, value);
            Faults.confirm(
                !setting.countsPackets() || count(setting).isPresent(), value + " is not in force");
          }
        });
  }

  private void retire(Setting setting) {
    counted.put(setting, packets(setting));
    applied.remove(setting);
  }

  /** How many packets all the values of a setting have acted on. */
  long packets(Setting setting) {
    boolean live = setting.countsPackets() && applied.containsKey(setting);
    return counted.getOrDefault(setting, 0L) + (live ? count(setting).orElse(0L) : 0);
  }

  private Optional<Long> count(Setting setting) {
    String listing =
        setting.kind() == Setting.Kind.FILTER
            ? run("nft list table " + setting.name())
            : run("tc -s qdisc show dev " + setting.name() + " root");
    return COUNT
        .matcher(listing)
        .results()
        .map(found -> Long.valueOf(found.group(1)))
        .reduce(Long::sum);
  }

  /** {@code undo} takes what restores the node, as soon as there is something to restore. */
  private void apply(Setting setting, String value, Consumer<Runnable> undo) {
    Interfaces interfaces = new Interfaces(node.network());
    String name = setting.name();
    switch (setting.kind()) {
      case FILTER -> {
        // One transaction, so that no packet passes between two values.
        String table =
            "add table %1$s\ndelete table %1$s\ntable %1$s {\nchain faults {\n%2$s\n}\n}\n";
        node.network().runWithInput(table.formatted(name, value), "nft", "-f", "-");
        undo.accept(() -> run("nft delete table " + name));
      }
      case QUEUE -> {
        String parent = "root";
        for (String discipline : value.lines().toList()) {
          // With a new handle the kernel swaps the whole queue, whatever its kind, and counts anew.
          String handle = Integer.toHexString(1 + node.network().uniqueNumber() % 0x7fff) + ":";
          run(String.join(" ", "tc qdisc replace dev", name, parent, "handle", handle, discipline));
          undo.accept(() -> run("tc qdisc del dev " + name + " root"));
          parent = "parent " + handle + "1";
        }
      }
      case SYSCTL -> interfaces.setSysctl(name, value, undo);
      case DEAD_END -> interfaces.addDeadEnd(name, undo);
      case DEAD_END_ADDRESSES -> {
        undo.accept(() -> {}); // They go with the interface.
        interfaces.ip("addr flush dev " + name + " scope global");
        value.lines().forEach(address -> interfaces.ip("addr replace " + address + " dev " + name));
      }
      case IPV6_ADDRESS -> {
        interfaces.ip("addr add " + value + " dev " + name + " nodad");
        undo.accept(() -> interfaces.ip("addr del " + value + " dev " + name));
      }
      case NO_IPV4 -> {
        String restoring = interfaces.ipv4Commands();
        run("ip -4 addr flush dev " + name);
        undo.accept(() -> interfaces.ip(restoring));
      }
      case HOSTS_FILE -> nameHosts(value, undo);
      case RESOLVER_FILE -> {
        try {
          replace(RESOLVER, value, undo);
        } catch (AgentClient.Refusal readOnlyInAGuest) {
          undo.accept(() -> {});
        }
      }
    }
  }

  private void nameHosts(String lines, Consumer<Runnable> undo) {
    List<String> names = lines.lines().map(line -> line.replaceFirst(".* ", "")).toList();
    try {
      Stream<String> others =
          replace(HOSTS, lines, undo)
              .lines()
              .filter(line -> Stream.of(line.split("\\s+", -1)).noneMatch(names::contains));
      replace(HOSTS, others.collect(Collectors.joining("\n", lines, "\n")), undo);
    } catch (AgentClient.Refusal e) {
      throw new TestAbortedException(
          "cannot change %s on %s (%s); run with -Dcomms.runtime=container"
              .formatted(HOSTS, node.hostName(), e.getMessage()));
    }
  }

  private String replace(Path file, String text, Consumer<Runnable> undo) {
    String before = node.files().replace(file, text);
    undo.accept(() -> node.files().replace(file, before));
    return before;
  }

  private String run(String command) {
    return node.network().run(command.split(" ", -1));
  }
}
