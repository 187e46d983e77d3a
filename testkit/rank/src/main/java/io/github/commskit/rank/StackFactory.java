package io.github.commskit.rank;

import java.util.Map;

/** Starts a stack, when the kit says {@code hello}. */
@FunctionalInterface
public interface StackFactory {
  /** An exception's message becomes the {@code error} that answers {@code hello}. */
  RankStack open(Map<String, String> environment) throws Exception;
}
