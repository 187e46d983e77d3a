package io.github.commskit.internal.run;

import io.github.commskit.internal.KitException;
import io.github.commskit.internal.container.ContainerRuntime;
import io.github.commskit.internal.container.Engine;
import io.github.commskit.internal.guest.GuestNodes;
import io.github.commskit.internal.runtime.ProcessRuntime;
import io.github.commskit.internal.runtime.RankRuntime;
import io.github.commskit.internal.runtime.Workshop;
import io.github.commskit.internal.settings.Settings;
import io.github.commskit.internal.settings.Settings.RuntimeChoice;
import java.util.Optional;

/** Picks the runtime that the settings ask for. */
final class Runtimes {
  private Runtimes() {}

  static RankRuntime start(Workshop workshop) {
    Settings settings = workshop.settings();
    boolean imageNamed = settings.image().isPresent();
    if (settings.runtime() == RuntimeChoice.PROCESS) {
      if (imageNamed) {
        throw new KitException("comms.image needs containers, but comms.runtime is process");
      }
      workshop.progress().accept("Runtime: process");
      return ProcessRuntime.start(workshop);
    }
    Optional<String> obstacle = Engine.obstacle();
    if (obstacle.isEmpty()) {
      workshop.progress().accept("Runtime: container");
      return ContainerRuntime.start(workshop, GuestNodes::new);
    }
    if (settings.runtime() == RuntimeChoice.CONTAINER || imageNamed) {
      throw new KitException(
          (imageNamed ? "comms.image needs containers, but " : "comms.runtime is container, but ")
              + obstacle.get());
    }
    workshop.progress().accept("Runtime: process, because " + obstacle.get());
    return ProcessRuntime.start(workshop);
  }
}
