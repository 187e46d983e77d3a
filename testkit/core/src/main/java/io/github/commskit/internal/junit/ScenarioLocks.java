package io.github.commskit.internal.junit;

import io.github.commskit.CommsScenario;
import java.util.Set;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLocksProvider;
import org.junit.platform.commons.support.AnnotationSupport;

/** Keeps scenario classes apart when JUnit itself runs tests side by side, as in Failsafe. */
public final class ScenarioLocks implements ResourceLocksProvider {
  private static final String NAME = "io.github.commskit";

  @Override
  public Set<Lock> provideForClass(Class<?> testClass) {
    boolean parallel =
        AnnotationSupport.findAnnotation(testClass, CommsScenario.class)
            .filter(CommsScenario::parallel)
            .isPresent();
    return Set.of(
        new Lock(NAME, parallel ? ResourceAccessMode.READ : ResourceAccessMode.READ_WRITE));
  }
}
