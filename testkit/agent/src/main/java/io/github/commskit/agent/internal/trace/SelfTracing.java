package io.github.commskit.agent.internal.trace;

import io.github.commskit.agent.internal.proc.ProcFiles;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Tells the programs that use ptrace themselves, which a second tracer would break. */
final class SelfTracing {
  /** LeakSanitizer stops its own threads with ptrace, and debuggers and strace their children. */
  private static final Pattern SYMBOLS =
      Pattern.compile("\0(ptrace|__[al]san_init|__hwasan_init|lib[al]san\\.so[.\\d]*)\0");

  private static final Pattern PRELOADS = Pattern.compile("LD_PRELOAD=.*([al]san|vgpreload).*");
  private static final int SHT_STRTAB = 3;
  private static final int SECTION_HEADER_BYTES = 64;
  private static final long LARGEST_TABLE = 64 << 20;

  /** By the program's file, which is read once. */
  private final Map<Object, Boolean> known = new ConcurrentHashMap<>();

  boolean appliesTo(int pid) {
    Path program = Path.of("/proc/" + pid + "/exe");
    try {
      BasicFileAttributes file = Files.readAttributes(program, BasicFileAttributes.class);
      return ProcFiles.linkIfThere(program.toString()).contains("valgrind")
          || ProcFiles.environment(pid).stream().anyMatch(PRELOADS.asMatchPredicate())
          || known.computeIfAbsent(
              List.of(file.fileKey(), file.lastModifiedTime()),
              key -> namesOneOfTheSymbols(program));
    } catch (IOException gone) {
      return false;
    }
  }

  private static boolean namesOneOfTheSymbols(Path program) {
    try (FileChannel file = FileChannel.open(program)) {
      ByteBuffer header = read(file, 0, SECTION_HEADER_BYTES);
      int sections = header.getShort(60) & 0xffff;
      ByteBuffer table = read(file, header.getLong(40), (long) sections * SECTION_HEADER_BYTES);
      for (int at = 0; at < table.limit(); at += SECTION_HEADER_BYTES) {
        if (table.getInt(at + 4) == SHT_STRTAB) {
          byte[] names = read(file, table.getLong(at + 24), table.getLong(at + 32)).array();
          if (SYMBOLS.matcher(new String(names, StandardCharsets.ISO_8859_1)).find()) {
            return true;
          }
        }
      }
      return false;
    } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException unreadable) {
      return true;
    }
  }

  private static ByteBuffer read(FileChannel file, long offset, long length) throws IOException {
    ByteBuffer bytes =
        ByteBuffer.allocate((int) Math.min(length, LARGEST_TABLE)).order(ByteOrder.nativeOrder());
    int count = 1;
    while (bytes.hasRemaining() && count > 0) {
      count = file.read(bytes, offset + bytes.position());
    }
    return bytes.flip();
  }
}
