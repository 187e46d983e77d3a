package io.github.commskit.internal.container;

import com.github.dockerjava.api.exception.DockerException;
import com.github.dockerjava.api.exception.NotFoundException;
import io.github.commskit.internal.KitException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.testcontainers.images.builder.ImageFromDockerfile;

/** The engine's images. None is ever pulled. */
record Images(Engine engine) {
  private static final String EMPTY = "comms-empty:1";

  /** An image with no programs in it, built here once. */
  String empty() {
    try {
      engine.call("look for an image", client -> client.inspectImageCmd(EMPTY).exec());
      return EMPTY;
    } catch (NotFoundException notBuiltYet) {
      return engine.call(
          "build an empty image",
          client ->
              new ImageFromDockerfile(EMPTY, false)
                  .withFileFromString("Dockerfile", "FROM scratch\nCOPY .comms /.comms-image\n")
                  .withFileFromString(".comms", "")
                  .get());
    }
  }

  /** The variables that the user's image sets. */
  Map<String, String> environmentOf(String image) {
    try {
      Map<String, String> environment = new TreeMap<>();
      String[] variables =
          Optional.ofNullable(
                  engine
                      .call("look for an image", client -> client.inspectImageCmd(image).exec())
                      .getConfig())
              .map(config -> config.getEnv())
              .orElse(new String[0]);
      for (String variable : variables) {
        String[] parts = variable.split("=", 2);
        environment.put(parts[0], parts.length == 2 ? parts[1] : "");
      }
      return environment;
    } catch (DockerException e) {
      throw new KitException(
          "comms.image: the engine has no image "
              + image
              + "; comms pulls nothing, so build or pull it first",
          e);
    }
  }
}
