package io.github.commskit.internal.diagnosis;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Optional;

/** Reads where functions begin and end from {@code .eh_frame_hdr}, which stripping leaves. */
final class FunctionTable {
  private static final int PT_GNU_EH_FRAME = 0x6474e550;
  private static final int PROGRAM_HEADER_BYTES = 56;

  /** Version 1, and the encodings that all linkers use: four bytes for each number. */
  private static final int USUAL_FORM = 0x3b031b01;

  private static final int ENTRIES_AT = 12;
  private static final int ENTRY_BYTES = 8;

  private FunctionTable() {}

  /** Nothing if the file cannot be read, has no such table, or has no function there. */
  static Optional<Frame.Position> positionOf(long address, Path module) {
    try (FileChannel file = FileChannel.open(module)) {
      ByteBuffer header = read(file, 0, 64);
      for (int index = 0; index < header.getShort(56); index++) {
        long at = header.getLong(32) + (long) index * PROGRAM_HEADER_BYTES;
        ByteBuffer segment = read(file, at, PROGRAM_HEADER_BYTES);
        if (segment.getInt(0) == PT_GNU_EH_FRAME) {
          return search(file, segment.getLong(8), address - segment.getLong(16));
        }
      }
      return Optional.empty();
    } catch (IOException | IllegalArgumentException | IndexOutOfBoundsException unreadable) {
      return Optional.empty();
    }
  }

  /** The table's addresses, like {@code wanted}, count from its own start. */
  private static Optional<Frame.Position> search(FileChannel file, long table, long wanted)
      throws IOException {
    ByteBuffer header = read(file, table, ENTRIES_AT);
    int low = 0;
    int high = header.getInt(0) == USUAL_FORM ? header.getInt(8) - 1 : -1;
    while (low <= high) {
      int middle = (low + high) >>> 1;
      ByteBuffer entry = read(file, table + ENTRIES_AT + (long) middle * ENTRY_BYTES, ENTRY_BYTES);
      long offset = wanted - entry.getInt(0);
      // A function's record has its own size, a link, the function's start and its length.
      int length = read(file, table + entry.getInt(4), 16).getInt(12);
      if (offset < 0) {
        high = middle - 1;
      } else if (offset >= length) {
        low = middle + 1;
      } else {
        return Optional.of(new Frame.Position(length, (int) offset));
      }
    }
    return Optional.empty();
  }

  private static ByteBuffer read(FileChannel file, long at, int length) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate(length).order(ByteOrder.LITTLE_ENDIAN);
    file.read(bytes, at);
    return bytes.flip();
  }
}
