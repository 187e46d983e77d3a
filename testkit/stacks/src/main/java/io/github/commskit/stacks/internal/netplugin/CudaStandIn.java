package io.github.commskit.stacks.internal.netplugin;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.Pointer;
import io.github.commskit.stacks.internal.library.Libc;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.SharedLibrary;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A {@code libcudart.so} that reports a version and no device. It is enough for plugins that open
 * the CUDA runtime by that name and then use host memory only.
 */
final class CudaStandIn {
  private static final String SONAME = "libcudart.so";
  private static final int CUDA_VERSION = 13000;
  private static final int SUCCESS = 0;
  private static final int NO_DEVICE = 100;
  private static final int MFD_CLOEXEC = 1;

  private final Callback version = new Version();
  private final Callback noDevice = new NoDevice();
  private final Callback entryPoint = new EntryPoint();

  /** The caller keeps this object reachable, since native code now points into it. */
  void install(Libc libc, short machine) throws IOException {
    Map<String, Long> exports =
        Map.of(
            "cudaRuntimeGetVersion", addressOf(version),
            "cudaGetDriverEntryPointByVersion", addressOf(entryPoint));
    int file = libc.check("memfd_create", SONAME, MFD_CLOEXEC);
    try (NativeBuffer image = NativeBuffer.of(AliasLibrary.build(machine, SONAME, exports))) {
      libc.check("write", file, image, image.size());
      // From now on the loader answers to the soname with this library.
      SharedLibrary.open("/proc/self/fd/" + file);
    } finally {
      libc.check("close", file);
    }
  }

  private static long addressOf(Callback callback) {
    return Pointer.nativeValue(CallbackReference.getFunctionPointer(callback));
  }

  /** Stands for cudaRuntimeGetVersion and cuDriverGetVersion. */
  public static final class Version implements Callback {
    public int callback(Pointer version) {
      version.setInt(0, CUDA_VERSION);
      return SUCCESS;
    }
  }

  /** Stands for every other driver function, whatever its arguments. */
  public static final class NoDevice implements Callback {
    public int callback() {
      return NO_DEVICE;
    }
  }

  /** Stands for cudaGetDriverEntryPointByVersion, and finds every name. */
  public final class EntryPoint implements Callback {
    public int callback(
        String name, Pointer function, int wantedVersion, long flags, @Nullable Pointer status) {
      function.setLong(0, addressOf(name.equals("cuDriverGetVersion") ? version : noDevice));
      if (status != null) {
        status.setInt(0, SUCCESS);
      }
      return SUCCESS;
    }
  }
}
