package io.github.commskit.internal.kubernetes;

import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.api.model.batch.v1.Job;
import io.fabric8.kubernetes.api.model.batch.v1.JobBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.github.commskit.internal.Background;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.runtime.RuntimeLostException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/**
 * A Job that runs nothing, and owns the run's pods. The kit keeps moving its deadline. When that
 * stops, for whatever reason, the cluster itself deletes the Job and so the pods.
 */
final class OwnerJob implements AutoCloseable {
  private static final Duration LIFE = Duration.ofSeconds(35);
  private static final Duration RENEWAL_INTERVAL = Duration.ofSeconds(5);
  private static final int NOT_FOUND = 404;

  private final Cluster cluster;
  private final Job job;
  private final long startNanos = System.nanoTime();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          work -> Background.thread("comms-owner-job", work));
  private final CompletableFuture<String> loss = new CompletableFuture<>();
  private volatile long renewedNanos = startNanos;
  private volatile String trouble = "the kit did not run";

  private OwnerJob(Cluster cluster, Job job) {
    this.cluster = cluster;
    this.job = job;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A renewal keeps its own errors.
  static OwnerJob create(Cluster cluster, PodTemplate template) {
    Job wanted =
        new JobBuilder()
            .withNewMetadata()
            .withGenerateName("comms-")
            .addToLabels(PodTemplate.MANAGED_BY)
            .endMetadata()
            .withNewSpec()
            .withParallelism(0)
            .withActiveDeadlineSeconds(LIFE.toSeconds())
            .withTtlSecondsAfterFinished(0)
            .withNewTemplate()
            .withSpec(template.ofNoRank())
            .endTemplate()
            .endSpec()
            .build();
    OwnerJob owner =
        new OwnerJob(
            cluster,
            cluster.call("create a Job", () -> cluster.client().resource(wanted).create()));
    owner.timer.scheduleAtFixedRate(
        owner::renew, RENEWAL_INTERVAL.toSeconds(), RENEWAL_INTERVAL.toSeconds(), TimeUnit.SECONDS);
    return owner;
  }

  private void renew() {
    long now = System.nanoTime();
    try {
      long deadline = LIFE.plusNanos(now - startNanos).toSeconds();
      resource()
          .patch(
              PatchContext.of(PatchType.JSON_MERGE),
              "{\"spec\":{\"activeDeadlineSeconds\":" + deadline + "}}");
      renewedNanos = now;
    } catch (KubernetesClientException e) {
      trouble = Cluster.reason(e);
      if (e.getCode() == NOT_FOUND && !isOverdue()) {
        loss.complete("the Job " + name() + ", which owns the pods, was deleted from outside");
      }
    }
    loss();
  }

  private boolean isOverdue() {
    return System.nanoTime() - renewedNanos > LIFE.toNanos();
  }

  /** Why the pods are gone for good, if they are. */
  Optional<String> loss() {
    if (isOverdue()) {
      loss.complete(
          "the cluster ("
              + cluster
              + ") could not be reached for "
              + Text.seconds(LIFE)
              + ", after which it deletes the pods: "
              + trouble);
    }
    return Optional.ofNullable(loss.getNow(null));
  }

  /** The action is not to wait. */
  @SuppressWarnings("FutureReturnValueIgnored") // It only closes channels.
  void onLoss(Runnable action) {
    loss.thenRun(action);
  }

  void requireAlive() {
    loss()
        .ifPresent(
            cause -> {
              throw new RuntimeLostException(cause, new TimeoutException());
            });
  }

  String name() {
    return job.getMetadata().getName();
  }

  OwnerReference reference() {
    return new OwnerReferenceBuilder()
        .withApiVersion("batch/v1")
        .withKind("Job")
        .withName(name())
        .withUid(job.getMetadata().getUid())
        .build();
  }

  private Resource<Job> resource() {
    return cluster.client().batch().v1().jobs().withName(name());
  }

  @Override
  public void close() {
    timer.shutdownNow();
    if (loss().isEmpty()) {
      cluster.call(
          "delete the Job " + name(),
          () -> resource().withPropagationPolicy(DeletionPropagation.BACKGROUND).delete());
    }
  }
}
