package io.github.commskit.internal.guest;

import com.github.luben.zstd.ZstdInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.zip.GZIPInputStream;
import org.tukaani.xz.XZInputStream;

/** The formats in which distributions compress packages and modules. */
final class Compression {
  private Compression() {}

  static InputStream undo(String fileName, InputStream in) throws IOException {
    return switch (fileName.substring(fileName.lastIndexOf('.') + 1)) {
      case "xz" -> new XZInputStream(in);
      case "zst" -> new ZstdInputStream(in);
      case "gz" -> new GZIPInputStream(in);
      default -> in;
    };
  }
}
