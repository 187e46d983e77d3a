package io.github.commskit.stacks.internal.library;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;

/** Holds what a connection is built from, and releases it in reverse order. */
public final class ResourceStack implements Closeable {
  private final Deque<Closeable> held = new ArrayDeque<>();

  public <T extends Closeable> T own(T resource) {
    held.push(resource);
    return resource;
  }

  /** Releases everything because of this failure, and returns it to be thrown. */
  public IOException closeAfter(IOException failure) {
    try {
      close();
    } catch (IOException e) {
      failure.addSuppressed(e);
    }
    return failure;
  }

  /** Releases everything even if a step fails, and throws the first failure. */
  @Override
  public void close() throws IOException {
    try {
      while (!held.isEmpty()) {
        held.pop().close();
      }
    } catch (IOException e) {
      throw closeAfter(e);
    }
  }
}
