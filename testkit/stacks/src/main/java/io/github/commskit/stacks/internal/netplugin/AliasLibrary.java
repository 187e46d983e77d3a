package io.github.commskit.stacks.internal.netplugin;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/**
 * Writes a shared library that holds no code: its symbols are absolute addresses in this process.
 * So Java callbacks can be found by dlopen and dlsym, on a machine with no compiler.
 */
final class AliasLibrary {
  private static final int HEADER_BYTES = 64;
  private static final int SEGMENT_BYTES = 56;
  private static final int SEGMENTS = 3;
  private static final int DYNAMIC_BYTES = 7 * 16;
  private static final int SYMBOL_BYTES = 24;
  private static final int DYNAMIC_AT = HEADER_BYTES + SEGMENTS * SEGMENT_BYTES;
  private static final int SYMBOLS_AT = DYNAMIC_AT + DYNAMIC_BYTES;

  private static final int PT_LOAD = 1;
  private static final int PT_DYNAMIC = 2;
  private static final int PT_GNU_STACK = 0x6474e551;
  private static final int DT_HASH = 4;
  private static final int DT_STRTAB = 5;
  private static final int DT_SYMTAB = 6;
  private static final int DT_STRSZ = 10;
  private static final int DT_SYMENT = 11;
  private static final int DT_SONAME = 14;
  private static final byte GLOBAL_FUNCTION = 0x12;
  private static final short SHN_ABS = (short) 0xfff1;

  private AliasLibrary() {}

  /** The machine is ELF's number for this 64-bit little-endian processor. */
  static byte[] build(short machine, String soname, Map<String, Long> symbols) {
    ByteArrayOutputStream names = new ByteArrayOutputStream();
    addName(names, "");
    int sonameAt = addName(names, soname);
    int count = symbols.size() + 1;
    ByteBuffer table = view(new byte[count * SYMBOL_BYTES]).position(SYMBOL_BYTES);
    for (Map.Entry<String, Long> symbol : symbols.entrySet()) {
      table.putInt(addName(names, symbol.getKey())).put(GLOBAL_FUNCTION).put((byte) 0);
      table.putShort(SHN_ABS).putLong(symbol.getValue()).putLong(0);
    }
    int hashAt = SYMBOLS_AT + table.capacity();
    int namesAt = hashAt + (3 + count) * Integer.BYTES;
    byte[] image = new byte[namesAt + names.size()];
    ByteBuffer file = view(image);

    putHeader(file, machine);
    putSegment(file, PT_LOAD, 0, file.capacity(), 1 << 16);
    putSegment(file, PT_DYNAMIC, DYNAMIC_AT, DYNAMIC_BYTES, Long.BYTES);
    putSegment(file, PT_GNU_STACK, 0, 0, 16);
    file.putLong(DT_SONAME).putLong(sonameAt).putLong(DT_HASH).putLong(hashAt);
    file.putLong(DT_STRTAB).putLong(namesAt).putLong(DT_STRSZ).putLong(names.size());
    file.putLong(DT_SYMTAB).putLong(SYMBOLS_AT).putLong(DT_SYMENT).putLong(SYMBOL_BYTES);
    file.position(SYMBOLS_AT).put(table.flip());
    // One hash bucket, whose chain runs from the last symbol down to the first.
    file.putInt(1).putInt(count).putInt(count - 1);
    for (int i = 0; i < count; i++) {
      file.putInt(Math.max(i - 1, 0));
    }
    file.put(names.toByteArray());
    return image;
  }

  private static void putHeader(ByteBuffer file, short machine) {
    short sharedObject = 3;
    file.put(new byte[] {0x7f, 'E', 'L', 'F', 2, 1, 1}).position(16);
    file.putShort(sharedObject).putShort(machine).putInt(1);
    file.putLong(0).putLong(HEADER_BYTES).putLong(0).putInt(0);
    file.putShort((short) HEADER_BYTES).putShort((short) SEGMENT_BYTES).putShort((short) SEGMENTS);
    file.position(HEADER_BYTES);
  }

  private static void putSegment(ByteBuffer file, int type, long at, long bytes, long alignment) {
    int readAndWrite = 6;
    file.putInt(type).putInt(readAndWrite).putLong(at).putLong(at).putLong(at);
    file.putLong(bytes).putLong(bytes).putLong(alignment);
  }

  private static int addName(ByteArrayOutputStream names, String name) {
    int offset = names.size();
    names.writeBytes((name + "\0").getBytes(StandardCharsets.US_ASCII));
    return offset;
  }

  private static ByteBuffer view(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
