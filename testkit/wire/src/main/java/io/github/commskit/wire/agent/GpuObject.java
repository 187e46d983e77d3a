package io.github.commskit.wire.agent;

import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** What a simulated GPU makes. Each is a shared mapping of a memfd that is named after its kind. */
public enum GpuObject {
  DEVICE_MEMORY,
  PINNED_MEMORY,
  STREAM,
  EVENT;

  /** Such as {@code device-memory}. */
  public String word() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** What {@code memfd_create} is given. */
  public String fileName() {
    return "comms-gpu:" + word();
  }

  /** Takes a memfd's name, or its path as {@code /proc/PID/maps} shows it. */
  public static Optional<GpuObject> inFile(String path) {
    String name = path.replace("/memfd:", "").replace(" (deleted)", "");
    return Stream.of(values()).filter(object -> object.fileName().equals(name)).findFirst();
  }
}
