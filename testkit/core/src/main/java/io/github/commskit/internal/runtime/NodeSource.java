package io.github.commskit.internal.runtime;

import java.util.List;

/** Gives nodes of one kind, and starts them on first need. */
public interface NodeSource extends AutoCloseable {
  /**
   * The first {@code count} nodes.
   *
   * @throws org.opentest4j.TestAbortedException if this machine cannot give them; the message says
   *     how to change that
   */
  List<Node> nodes(int count);

  @Override
  void close();
}
