package io.github.commskit.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.commskit.internal.node.ScriptedNode;
import io.github.commskit.internal.time.Polling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class NodePoolTest {
  private final List<Integer> started = new ArrayList<>();
  private final List<ScriptedNode> removed = new CopyOnWriteArrayList<>();
  private final List<String> progress = new ArrayList<>();
  private final NodePool<ScriptedNode> pool =
      new NodePool<>(
          new NodePool.Source<>() {
            @Override
            public List<ScriptedNode> start(List<Integer> numbers) {
              started.addAll(numbers);
              return numbers.stream()
                  .map(number -> new ScriptedNode((program, request) -> {}))
                  .toList();
            }

            @Override
            public void remove(ScriptedNode node) {
              removed.add(node);
            }
          },
          progress::add);

  private static ScriptedNode nodeOf(Lease lease) {
    return (ScriptedNode) lease.nodes().get(0);
  }

  @Test
  void leasesShareNoNodeAndEachResetsOnlyItsOwn() {
    Lease first = pool.lease(1);
    Lease second = pool.lease(1);
    first.close();

    assertThat(nodeOf(first).resets()).isOne();
    assertThat(nodeOf(second).resets()).isZero();
    assertThat(nodeOf(pool.lease(1))).isSameAs(nodeOf(first));
    assertThat(started).containsExactly(0, 1);
  }

  @Test
  void aDiscardedNodeIsNeverLeasedAgain() {
    Lease lease = pool.lease(1);
    lease.discard();

    assertThat(removed).containsExactly(nodeOf(lease));
    assertThat(nodeOf(pool.lease(1))).isNotSameAs(nodeOf(lease));
  }

  @Test
  void aNodeThatIsLostWhileIdleIsReplacedAndThatIsSaid() {
    Lease lease = pool.lease(1);
    lease.close();
    nodeOf(lease).lose("it was removed");

    assertThat(nodeOf(pool.lease(1))).isNotSameAs(nodeOf(lease));
    assertThat(progress).containsExactly("Replacing a host, because it was removed");
  }

  @Test
  void nearTheEndOnlyTheFirstIdleNodesAreKept() {
    Lease first = pool.lease(1);
    Lease idle = pool.lease(1);
    Lease busy = pool.lease(1);
    first.close();
    idle.close();

    pool.keepAtMost(1);
    assertThat(Polling.holdsWithin("a removal", Duration.ofSeconds(10), () -> !removed.isEmpty()))
        .isTrue();
    assertThat(removed).containsExactly(nodeOf(idle));
    busy.close();
    assertThat(Polling.holdsWithin("a removal", Duration.ofSeconds(10), () -> removed.size() == 2))
        .isTrue();
    assertThat(nodeOf(pool.lease(1))).isSameAs(nodeOf(first));
  }
}
