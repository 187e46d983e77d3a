package io.github.commskit;

import io.github.commskit.internal.junit.CommsExtension;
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
@ResourceLock("io.github.commskit")
public @interface CommsScenario {
  /** The job's size; 0 means {@code comms.ranks}. */
  int ranks() default 0;

  /** What the stack must offer; otherwise the class's scenarios are {@code unsupported}. */
  Capability[] needs() default {};
}
