package io.github.commskit.internal.diagnosis;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.agent.AgentClient;
import io.github.commskit.internal.node.NodeFiles;
import io.github.commskit.wire.agent.ProcessDump;
import io.github.commskit.wire.agent.ProcessDump.Module;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Turns dumps into stack traces, on this machine, so that no tool is needed where the ranks run.
 * Thread-safe.
 */
public final class Unwinder {
  private static final Pattern THREAD = Pattern.compile("TID (\\d+):");
  private static final Pattern FRAME = Pattern.compile("#\\d+ +0x(\\p{XDigit}+)( - 1)?.*");
  private static final long LARGEST_COPY = 1L << 30;

  private final Elfutils tools;

  /** By path and first page, which holds the build's id. */
  private final Map<List<String>, Optional<Symbols>> modules = new HashMap<>();

  public Unwinder(Elfutils tools) {
    this.tools = tools;
  }

  /** Each thread's stack, by its id. */
  Map<Integer, NativeStack> unwind(ProcessDump dump, NodeFiles node) {
    Map<Module, Symbols> symbols = new HashMap<>();
    dump.modules()
        .forEach(module -> symbolsOf(module, node).ifPresent(found -> symbols.put(module, found)));
    Map<Integer, List<Long>> addresses = addresses(dump, symbols);
    symbols.forEach(
        (module, table) ->
            table.learn(
                addresses.values().stream()
                    .flatMap(List::stream)
                    .filter(address -> holds(module, address))
                    .map(address -> table.offsetOf(address, module))
                    .toList()));
    Map<Integer, NativeStack> stacks = new HashMap<>();
    addresses.forEach(
        (thread, trace) ->
            stacks.put(
                thread,
                new NativeStack(
                    trace.stream()
                        .flatMap(address -> frames(address, dump, symbols).stream())
                        .toList())));
    return stacks;
  }

  private static boolean holds(Module module, long address) {
    return address >= module.start() && address < module.end();
  }

  private static List<Frame> frames(long address, ProcessDump dump, Map<Module, Symbols> symbols) {
    Optional<Module> module =
        dump.modules().stream().filter(each -> holds(each, address)).findFirst();
    return module
        .map(symbols::get)
        .map(table -> table.at(table.offsetOf(address, module.orElseThrow())))
        .orElse(
            List.of(
                new Frame(
                    "",
                    module.map(Module::path).orElse(""),
                    address - module.map(Module::start).orElse(0L),
                    Optional.empty())));
  }

  /** A return address is taken one back, so that it lies in the call. */
  private Map<Integer, List<Long>> addresses(ProcessDump dump, Map<Module, Symbols> symbols) {
    Map<Module, Path> files = new HashMap<>();
    symbols.forEach((module, table) -> files.put(module, table.file()));
    Path core = tools.newFile();
    Directories.write(core, CoreFile.of(dump, files));
    Map<Integer, List<Long>> addresses = new HashMap<>();
    List<Long> trace = new ArrayList<>();
    try {
      for (String line :
          tools.run("eu-stack", List.of("-q", "-a", "-n", "100", "--core=" + core))) {
        Matcher thread = THREAD.matcher(line);
        Matcher frame = FRAME.matcher(line);
        if (thread.matches()) {
          trace = new ArrayList<>();
          addresses.put(Integer.valueOf(thread.group(1)), trace);
        } else if (frame.matches()) {
          trace.add(Long.parseUnsignedLong(frame.group(1), 16) - (frame.group(2) == null ? 0 : 1));
        }
      }
    } finally {
      Directories.delete(core);
    }
    return addresses;
  }

  private synchronized Optional<Symbols> symbolsOf(Module module, NodeFiles node) {
    return modules.computeIfAbsent(
        List.of(module.path(), module.head()),
        key -> localFile(module, node).map(file -> new Symbols(tools, file, module)));
  }

  /** A file of an image is not on this machine, or is another file here. */
  private Optional<Path> localFile(Module module, NodeFiles node) {
    if (!module.path().startsWith("/")) {
      return Optional.empty();
    }
    Path path = Path.of(module.path());
    if (startsWith(path, Base64.getDecoder().decode(module.head()))) {
      return Optional.of(path);
    }
    try {
      Path copy = tools.newFile();
      node.copy(path, LARGEST_COPY, copy);
      return Optional.of(copy);
    } catch (AgentClient.Refusal deleted) {
      return Optional.empty();
    }
  }

  private static boolean startsWith(Path file, byte[] head) {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] start = in.readNBytes(head.length);
      return start.length > 0 && Arrays.equals(start, Arrays.copyOf(head, start.length));
    } catch (IOException absent) {
      return false;
    }
  }
}
