package io.github.commskit.internal.diagnosis;

import io.github.commskit.wire.agent.ProcessDump;
import io.github.commskit.wire.agent.ProcessDump.Module;
import io.github.commskit.wire.agent.ProcessDump.ThreadDump;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Writes a dump as an ELF core file for x86-64, with just what an unwinder reads. */
final class CoreFile {
  private static final int HEADER_BYTES = 64;
  private static final int SEGMENT_HEADER_BYTES = 56;
  private static final int PAGE_BYTES = 4096;
  private static final int PT_LOAD = 1;
  private static final int PT_NOTE = 4;
  private static final int NT_PRSTATUS = 1;
  private static final int NT_PRPSINFO = 3;
  private static final int NT_FILE = 0x46494c45;
  private static final int STATUS_BYTES = 336;
  private static final int STATUS_PID_AT = 32;
  private static final int STATUS_REGISTERS_AT = 112;
  private static final int INFO_BYTES = 136;
  private static final int INFO_PID_AT = 24;

  private CoreFile() {}

  /** {@code files} says where each module that has a file is on this machine. */
  static byte[] of(ProcessDump dump, Map<Module, Path> files) {
    TreeMap<Long, byte[]> memory = new TreeMap<>();
    dump.modules()
        .forEach(module -> memory.put(module.start(), Base64.getDecoder().decode(module.head())));
    for (ThreadDump thread : dump.threads()) {
      // Readers expect a segment to start with a page.
      int below = (int) (thread.stackAddress() % PAGE_BYTES);
      byte[] stack = Base64.getDecoder().decode(thread.stack());
      memory.put(
          thread.stackAddress() - below, buffer(below + stack.length).put(below, stack).array());
    }
    // A copy of a stack runs on into whatever lies above it.
    memory.replaceAll(
        (address, bytes) ->
            Arrays.copyOf(
                bytes,
                (int)
                    Math.min(
                        bytes.length,
                        Objects.requireNonNullElse(memory.higherKey(address), Long.MAX_VALUE)
                            - address)));
    byte[] notes = notes(dump, files);
    int notesAt = HEADER_BYTES + SEGMENT_HEADER_BYTES * (memory.size() + 1);
    ByteBuffer core =
        buffer(
            notesAt
                + notes.length
                + memory.values().stream().mapToInt(bytes -> bytes.length + 2 * PAGE_BYTES).sum());
    core.put(new byte[] {0x7f, 'E', 'L', 'F', 2, 1, 1}).position(16);
    core.putShort((short) 4)
        .putShort((short) 62)
        .putInt(1)
        .putLong(0)
        .putLong(HEADER_BYTES)
        .putLong(0)
        .putInt(0);
    core.putShort((short) HEADER_BYTES)
        .putShort((short) SEGMENT_HEADER_BYTES)
        .putShort((short) (memory.size() + 1))
        .position(HEADER_BYTES);
    segment(core, PT_NOTE, notesAt, 0, notes);
    int free = notesAt + notes.length;
    for (Map.Entry<Long, byte[]> range : memory.entrySet()) {

      int at = (free + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
      segment(core, PT_LOAD, at, range.getKey(), range.getValue());
      free = at + range.getValue().length;
    }
    return core.array();
  }

  private static void segment(ByteBuffer core, int type, int at, long address, byte[] bytes) {
    core.putInt(type)
        .putInt(4)
        .putLong(at)
        .putLong(address)
        .putLong(0)
        .putLong(bytes.length)
        .putLong(type == PT_NOTE ? 0 : bytes.length);
    core.putLong(type == PT_NOTE ? 4 : PAGE_BYTES).put(at, bytes);
  }

  private static byte[] notes(ProcessDump dump, Map<Module, Path> files) {
    ByteArrayOutputStream notes = new ByteArrayOutputStream();
    note(notes, NT_PRPSINFO, buffer(INFO_BYTES).putInt(INFO_PID_AT, dump.pid()));
    for (ThreadDump thread : dump.threads()) {
      ByteBuffer status =
          buffer(STATUS_BYTES).putInt(STATUS_PID_AT, thread.id()).position(STATUS_REGISTERS_AT);
      thread.registers().forEach(status::putLong);
      note(notes, NT_PRSTATUS, status);
    }
    List<Module> modules =
        files.keySet().stream().sorted(Comparator.comparingLong(Module::start)).toList();
    byte[] names =
        modules.stream()
            .map(module -> files.get(module) + "\0")
            .collect(Collectors.joining())
            .getBytes(StandardCharsets.UTF_8);
    ByteBuffer table =
        buffer(Long.BYTES * (2 + 3 * modules.size()) + names.length)
            .putLong(modules.size())
            .putLong(PAGE_BYTES);
    modules.forEach(module -> table.putLong(module.start()).putLong(module.end()).putLong(0));
    note(notes, NT_FILE, table.put(names));
    return notes.toByteArray();
  }

  private static void note(ByteArrayOutputStream notes, int type, ByteBuffer content) {
    notes.writeBytes(
        buffer(20)
            .putInt(5)
            .putInt(content.capacity())
            .putInt(type)
            .put("CORE".getBytes(StandardCharsets.US_ASCII))
            .array());
    notes.writeBytes(Arrays.copyOf(content.array(), (content.capacity() + 3) & ~3));
  }

  private static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
