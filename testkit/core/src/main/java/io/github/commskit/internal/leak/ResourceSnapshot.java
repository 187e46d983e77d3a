package io.github.commskit.internal.leak;

import io.github.commskit.internal.Text;
import io.github.commskit.internal.leak.Resource.Kind;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.wire.agent.GpuObject;
import io.github.commskit.wire.agent.Observation;
import io.github.commskit.wire.agent.Observation.Descriptor;
import io.github.commskit.wire.agent.Observation.Part;
import io.github.commskit.wire.agent.Observation.ProcessState;
import io.github.commskit.wire.agent.Observation.SocketState;
import io.github.commskit.wire.agent.Observation.Task;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * All that one rank holds at one moment.
 *
 * @param start counts the rank's starts, so that a restart shows
 */
record ResourceSnapshot(int start, Resources held) {
  /** Threads that a JVM or the kernel starts and stops by itself. */
  private static final Pattern RUNTIME_THREAD =
      Pattern.compile(
          "C[12] CompilerThre.*|GC Thread#.*|G1 .*|ParGC Thread.*|Z(Worker|Driver).*|Sweeper"
              + " thread|process reaper.*|iou-wrk-.*");

  /**
   * {@code withHostFiles} says whether the files in its host's {@code /dev/shm} count as its own.
   */
  static ResourceSnapshot take(int start, SupervisedProcess process, boolean withHostFiles) {
    Observation observation =
        process.handle().observe(Part.SOCKETS, Part.THREADS, Part.SHARED_MAPPINGS);
    List<Resource> held = new ArrayList<>(resourcesIn(observation).list());
    for (Path file : withHostFiles ? process.node().files().sharedMemory() : List.<Path>of()) {
      held.add(new Resource(Kind.SHARED_MEMORY_FILE, file.toString(), file.toString()));
    }
    process.node().rdma().stream()
        .flatMap(device -> device.objects(observation, withHostFiles).stream())
        .forEach(
            object ->
                held.add(
                    new Resource(
                        Kind.valueOf(object.table().name()),
                        object.identity(),
                        object.detail(),
                        new Resource.Handle(object.owner(), object.table().word))));
    return new ResourceSnapshot(start, new Resources(held));
  }

  static Resources resourcesIn(Observation observation) {
    List<Resource> held = new ArrayList<>();
    for (ProcessState process : observation.processes()) {
      Task task = process.task();
      held.add(
          new Resource(
              Kind.PROCESS,
              "process " + identity(task),
              "process " + task.name() + (task.state() == 'Z' ? " (zombie)" : ""),
              new Resource.Handle(task.id(), "task " + task.id())));
      process.descriptors().forEach(descriptor -> held.add(resource(task, descriptor)));
      for (Observation.Mapping mapping : process.sharedMappings()) {
        held.add(resource(task, mapping));
      }
      process.threads().stream()
          .filter(
              thread ->
                  thread.id() != task.id() && !RUNTIME_THREAD.matcher(thread.name()).matches())
          .forEach(
              thread ->
                  held.add(
                      new Resource(
                          Kind.THREAD,
                          "thread " + identity(thread),
                          "thread " + thread.name(),
                          new Resource.Handle(task.id(), "task " + thread.id()))));
    }
    return new Resources(held);
  }

  private static String identity(Task task) {
    return task.id() + "@" + task.startTicks();
  }

  private static Resource resource(Task process, Observation.Mapping mapping) {
    Kind kind =
        GpuObject.inFile(mapping.path()).map(ResourceSnapshot::kindOf).orElse(Kind.SHARED_MAPPING);
    String size = Text.bytes(mapping.end() - mapping.start());
    return new Resource(
        kind,
        identity(process) + " mapping " + mapping.start() + " " + mapping.inode(),
        switch (kind) {
          case SHARED_MAPPING -> "mapping of " + mapping.path() + ", " + size;
          case GPU_STREAM, GPU_EVENT -> kind.noun();
          default -> kind.noun() + " of " + size;
        },
        new Resource.Handle(process.id(), "mapping " + mapping.start()));
  }

  private static Kind kindOf(GpuObject object) {
    return switch (object) {
      case DEVICE_MEMORY -> Kind.DEVICE_ALLOCATION;
      case PINNED_MEMORY -> Kind.PINNED_ALLOCATION;
      case STREAM -> Kind.GPU_STREAM;
      case EVENT -> Kind.GPU_EVENT;
    };
  }

  private static Resource resource(Task process, Descriptor descriptor) {
    String target = descriptor.target();
    SocketState socket = descriptor.socket();
    Kind kind = kindOf(descriptor);
    String variety = kind.name();
    String detail = kind == Kind.PIPE ? "pipe" : target;
    if (kind == Kind.UNIX_SOCKET) {
      detail = socket == null ? "unix" : socket.toString();
    } else if (socket != null) {
      String peer = socket.remote().port() == 0 ? "" : " <-> " + socket.remote().host();
      variety = socket.protocol() + " " + socket.state();
      detail = socket.protocol() + " " + socket.local() + peer + " " + socket.state();
    } else if (kind == Kind.SOCKET) {
      detail =
          descriptor.protocol().matches("(TCP|UDP).*|")
              ? Resource.UNCONNECTED
              : descriptor.protocol() + " socket";
    }
    return new Resource(
        kind,
        identity(process) + " " + descriptor.number() + " " + target,
        variety,
        detail,
        Optional.of(new Resource.Handle(process.id(), "fd " + descriptor.number())));
  }

  private static Kind kindOf(Descriptor descriptor) {
    if (descriptor.isSocket()) {
      return descriptor.protocol().startsWith("UNIX") ? Kind.UNIX_SOCKET : Kind.SOCKET;
    } else if (descriptor.target().startsWith("pipe:")) {
      return Kind.PIPE;
    }
    return descriptor.target().startsWith("anon_inode:") ? Kind.EVENT_DESCRIPTOR : Kind.FILE;
  }
}
