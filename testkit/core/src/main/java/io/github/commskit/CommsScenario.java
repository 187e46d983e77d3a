package io.github.commskit;

import io.github.commskit.internal.junit.CommsExtension;
import io.github.commskit.internal.junit.ScenarioLocks;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * Marks a class of scenarios. Each {@code @Test} or {@link Scenario} method that takes a {@link
 * Job} gets new rank processes. The plugin runs the classes whose names end in {@code Scenario}.
 */
@Documented
@Inherited
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(CommsExtension.class)
@ResourceLock(providers = ScenarioLocks.class)
public @interface CommsScenario {
  /** The job's size; 0 means {@code comms.ranks}. */
  int ranks() default 0;

  /** What the stack must offer; otherwise the class's scenarios are {@code unsupported}. */
  Capability[] needs() default {};

  /**
   * Lets the class's scenarios run side by side with others, each on hosts of its own; see {@code
   * comms.parallel}. Its methods must then share no state: JUnit's resource locks do not hold
   * between them. One that is tagged {@code alone} still runs alone, as a class does by default.
   */
  boolean parallel() default false;

  /** Gives each host of the class's scenarios an RDMA device, whatever the stack. */
  boolean rdma() default false;
}
