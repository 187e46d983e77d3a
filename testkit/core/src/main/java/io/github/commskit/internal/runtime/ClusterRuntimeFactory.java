package io.github.commskit.internal.runtime;

/** What comms-kubernetes offers as a service, so that no other run needs its client library. */
public interface ClusterRuntimeFactory {
  RankRuntime start(RunContext context);
}
