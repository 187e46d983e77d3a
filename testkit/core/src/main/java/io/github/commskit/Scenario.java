package io.github.commskit;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;

/**
 * Marks a method of a {@link CommsScenario} class, in place of {@code @Test}, that needs more than
 * a plain test can say. It runs once per transport if it needs {@link Capability#TRANSPORT}, and
 * once per constant if it has an enum parameter: {@code ID.constant@transport}. One that needs
 * {@link Capability#COMMUNICATORS} runs once with no transport, and once for each that
 * communicators can use.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
public @interface Scenario {
  /** For {@link #onlyFor}: the transports that need an RDMA device. */
  String RDMA = "needs-rdma";

  /** The id; {@code Class#method} if empty. */
  String id() default "";

  /** What must hold, in one sentence. */
  String checks() default "";

  /** What the stack must offer, beyond what the class needs. */
  Capability[] needs() default {};

  /**
   * Leaves the scenario out of the catalogue unless the stack has this word in {@code can=}. For
   * scenarios that mean nothing to other stacks, which need not hear that they are unsupported.
   */
  String onlyFor() default "";

  /** The job's size; 0 leaves it to the class. */
  int ranks() default 0;

  /** Raises the job's size where {@code comms.ranks} is too small for the scenario. */
  int minRanks() default 1;

  /**
   * How many ranks share a host; 0 leaves it to {@code comms.ranksPerHost}. A scenario that puts a
   * fault between two ranks sets 1.
   */
  int ranksPerHost() default 0;

  /** Gives each host an RDMA device, whatever the stack. */
  boolean rdma() default false;
}
