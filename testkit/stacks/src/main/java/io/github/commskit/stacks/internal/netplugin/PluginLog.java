package io.github.commskit.stacks.internal.netplugin;

import com.sun.jna.Callback;
import com.sun.jna.Pointer;
import io.github.commskit.stacks.internal.library.Libc;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.NativeFunction;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The logger that a plugin is given; it writes to standard error.
 *
 * <p>The C type is variadic, which a callback cannot be. On x86-64 and AArch64 Linux, variadic
 * integers and doubles travel as fixed ones do, so this takes more of each than a message is likely
 * to have and hands them all to snprintf.
 */
public final class PluginLog implements Callback {
  private static final int INTEGERS = 12;
  private static final int DOUBLES = 4;
  private static final long LINE_BYTES = 4096;
  private static final int WARN = 2;
  private static final int TRACE = 5;
  private static final List<String> LEVELS =
      List.of("NONE", "VERSION", "WARN", "INFO", "ABORT", "TRACE");

  private final NativeFunction snprintf;
  private final boolean tracing;
  private volatile String warning = "";

  private @Nullable Pointer ownWarning;

  public PluginLog(Libc libc, boolean tracing) throws IOException {
    snprintf = libc.function("snprintf");
    this.tracing = tracing;
  }

  /** For NCCL's own transports, which bypass the logger: the buffer that has their last warning. */
  public void takeWarningsFrom(long buffer) {
    ownWarning = new Pointer(buffer);
  }

  /** Returns the newest warning since the last call, or an empty string. */
  String takeWarning() {
    if (ownWarning != null && ownWarning.getByte(0) != 0) {
      warning = ownWarning.getString(0).strip();
      ownWarning.setByte(0, (byte) 0);
    }
    String newest = warning;
    warning = "";
    return newest;
  }

  public void callback(
      int level,
      long flags,
      @Nullable String file,
      int line,
      @Nullable String format,
      long i0,
      long i1,
      long i2,
      long i3,
      long i4,
      long i5,
      long i6,
      long i7,
      long i8,
      long i9,
      long i10,
      long i11,
      double d0,
      double d1,
      double d2,
      double d3) {
    if (format == null || (level == TRACE && !tracing)) {
      return;
    }
    String message = format;
    if (fits(format)) {
      try (NativeBuffer text = new NativeBuffer(LINE_BYTES)) {
        snprintf.call(
            text,
            LINE_BYTES,
            format,
            i0,
            i1,
            i2,
            i3,
            i4,
            i5,
            i6,
            i7,
            i8,
            i9,
            i10,
            i11,
            d0,
            d1,
            d2,
            d3);
        message = text.getString(0).strip();
      }
    }
    if (level == WARN) {
      warning = message;
    }
    String name = level >= 0 && level < LEVELS.size() ? LEVELS.get(level) : "LEVEL" + level;
    System.err.println("plugin " + name + " " + file + ":" + line + " " + message);
  }

  /** Whether the format asks only for arguments that the callback has captured. */
  static boolean fits(String format) {
    int integers = 0;
    int doubles = 0;
    for (int at = format.indexOf('%'); at >= 0; at = format.indexOf('%', at + 1)) {
      at++;
      while (at < format.length() && "-+ #0123456789.*'hljzt".indexOf(format.charAt(at)) >= 0) {
        integers += format.charAt(at++) == '*' ? 1 : 0;
      }
      char conversion = at < format.length() ? format.charAt(at) : '\0';
      if ("diouxXcsp".indexOf(conversion) >= 0) {
        integers++;
      } else if ("aAeEfFgG".indexOf(conversion) >= 0) {
        doubles++;
      } else if (conversion != '%' && conversion != 'm') {
        return false;
      }
    }
    return integers <= INTEGERS && doubles <= DOUBLES;
  }
}
