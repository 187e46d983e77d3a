package io.github.commskit.internal.container;

import com.github.dockerjava.api.model.AccessMode;
import com.github.dockerjava.api.model.Bind;
import com.github.dockerjava.api.model.Volume;
import io.github.commskit.internal.KitException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The host's paths as a container mounts them. */
public final class Binds {
  private Binds() {}

  /** Binds host paths at their own names, and hides the engine's socket if it lies among them. */
  public static List<Bind> of(List<Path> readOnly, List<Path> writable) {
    List<Path> sockets = Engine.sockets().stream().map(HostFiles::real).distinct().toList();
    List<Bind> binds = new ArrayList<>();
    writable.forEach(path -> binds.add(bind(path, path, AccessMode.rw)));
    for (Path path : readOnly) {
      Path source = HostFiles.real(path);
      if (!sockets.contains(source)) {
        binds.add(bind(path, path, AccessMode.ro));
        sockets.stream()
            .filter(socket -> Files.exists(socket) && socket.startsWith(source))
            .forEach(
                socket ->
                    binds.add(
                        bind(
                            Path.of("/dev/null"),
                            path.resolve(source.relativize(socket)),
                            AccessMode.ro)));
      }
    }
    return binds;
  }

  static Bind bind(Path source, Path target, AccessMode mode) {
    if (source.toString().contains(":")) {
      throw new KitException(
          "the engine cannot mount " + source + ", because of the colon in its path");
    }
    return new Bind(source.toString(), new Volume(target.toString()), mode);
  }
}
