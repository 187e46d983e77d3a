package io.github.commskit.stacks.internal.library;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.io.IOException;
import java.util.Map;

/** A library that is loaded for the life of the process. */
public final class SharedLibrary {
  private static final int RTLD_NOW = 0x2;
  private static final int RTLD_NODELETE = 0x1000;

  private final NativeLibrary library;

  private SharedLibrary(NativeLibrary library) {
    this.library = library;
  }

  /** Loads by path or by soname. The exception's message is the dynamic loader's. */
  public static SharedLibrary open(String name) throws IOException {
    Jna.start();
    try {
      return new SharedLibrary(
          NativeLibrary.getInstance(
              name, Map.of(Library.OPTION_OPEN_FLAGS, RTLD_NOW | RTLD_NODELETE)));
    } catch (UnsatisfiedLinkError e) {
      // JNA tries other spellings too; its first attempt is the one that was asked for.
      Throwable[] attempts = e.getSuppressed();
      throw new IOException((attempts.length > 0 ? attempts[0] : e).getMessage(), e);
    }
  }

  public long address(String symbol) throws IOException {
    try {
      return Pointer.nativeValue(library.getGlobalVariableAddress(symbol));
    } catch (UnsatisfiedLinkError e) {
      throw new IOException(library.getName() + " does not export " + symbol, e);
    }
  }

  public NativeFunction function(String symbol) throws IOException {
    return NativeFunction.at(address(symbol));
  }
}
