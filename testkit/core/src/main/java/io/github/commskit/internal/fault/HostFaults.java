package io.github.commskit.internal.fault;

import io.github.commskit.Fault;
import io.github.commskit.internal.node.Node;
import io.github.commskit.internal.node.NodeNetwork;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import org.opentest4j.TestAbortedException;

/** The set of faults that one host has. After each change, the host is as the set says. */
final class HostFaults {
  private final int rank;
  private final List<Node> nodes;
  private final Faults faults;
  private final NodeSettings settings;
  private final Map<Member, HostFault> inForce = new LinkedHashMap<>();
  private Map<String, String> names = Map.of();

  HostFaults(int rank, List<Node> nodes, Faults faults) {
    this.rank = rank;
    this.nodes = nodes;
    this.faults = faults;
    this.settings = new NodeSettings(node());
  }

  /** A fault in the set. Its first setting is the one that counts its packets. */
  final class Member {
    private Optional<Setting> counter = Optional.empty();
    private Fault recorded = () -> {};
    private long before;
    private OptionalLong last = OptionalLong.empty();

    void countFromNow() {
      before += packets();
    }

    long packets() {
      return last.orElseGet(() -> counter.map(settings::packets).orElse(0L) - before);
    }

    void undo() {
      recorded.undo();
    }

    private void leave() {
      inForce.remove(this);
      update();
      last = OptionalLong.of(packets());
    }
  }

  /** A fault that cannot be set leaves the host as it was. */
  Member add(HostFault fault) {
    Member member = new Member();
    inForce.put(member, fault);
    try {
      HostState.Meaning meaning = state().meaningOf(fault);
      member.counter =
          meaning.settings().keySet().stream().findFirst().filter(Setting::countsPackets);
      member.countFromNow();
      if (fault instanceof HostFault.ExtraInterface && interfaces().canVacateTheFirstIndex()) {
        Map<Setting, String> filters = state().settings();
        filters.keySet().removeIf(setting -> setting.kind() != Setting.Kind.FILTER);
        settings.become(filters);
        faults.restore(interfaces()::vacateTheFirstIndex);
      }
      update();
      member.recorded =
          member.counter.isPresent()
              ? faults.recordOnPackets(rank, meaning.words(), member::leave)
              : faults.record(rank, meaning.words(), member::leave);
      return member;
    } catch (RuntimeException e) {
      inForce.remove(member);
      faults.restore(this::update);
      throw e;
    }
  }

  /** Gives names their addresses. That is set-up, and no fault. */
  void setNames(Map<String, String> addresses) {
    names = addresses;
    try {
      update();
    } catch (TestAbortedException e) {
      names = Map.of();
      throw e;
    }
  }

  private void update() {
    settings.become(state().settings());
  }

  HostState state() {
    List<NodeNetwork> networks = nodes.stream().map(Node::network).toList();
    return new HostState(rank, node().hostName(), networks, names, List.copyOf(inForce.values()));
  }

  Node node() {
    return nodes.get(rank);
  }

  Interfaces interfaces() {
    return new Interfaces(node().network());
  }
}
