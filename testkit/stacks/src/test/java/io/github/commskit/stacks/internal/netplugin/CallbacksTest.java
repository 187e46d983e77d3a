package io.github.commskit.stacks.internal.netplugin;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.jna.CallbackReference;
import com.sun.jna.Pointer;
import io.github.commskit.stacks.internal.library.Libc;
import io.github.commskit.stacks.internal.library.LibraryFile;
import io.github.commskit.stacks.internal.library.NativeBuffer;
import io.github.commskit.stacks.internal.library.NativeFunction;
import io.github.commskit.stacks.internal.library.SharedLibrary;
import java.io.IOException;
import java.lang.ref.Reference;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls what a plugin is given the way that a plugin does: through C function pointers. */
@EnabledOnOs(OS.LINUX)
class CallbacksTest {
  private static final int WARN = 2;

  @Test
  void loggerFormatsIntegersStringsAndDoubles() throws IOException {
    assertThat(log("%s %d of %zu at %.1f%% %*d", "rail", -3, 1L << 40, 2.5, 3, 7))
        .isEqualTo("rail -3 of 1099511627776 at 2.5%   7");
  }

  @ParameterizedTest
  @ValueSource(strings = {"%n", "%Lf", "%2$s", "%", "%s%s%s%s%s%s%s%s%s%s%s%s%s", "%f%f%f%f%f"})
  void loggerLeavesAFormatAloneThatItCannotServe(String format) throws IOException {
    assertThat(log(format)).isEqualTo(format);
  }

  @Test
  void cudaStandInIsFoundByNameAndHasNoDevice() throws IOException {
    Path anyLibrary = Path.of(System.getProperty("java.home"), "lib", "libjava.so");
    CudaStandIn standIn = new CudaStandIn();
    standIn.install(Libc.open(), LibraryFile.inspect(anyLibrary).machine());

    SharedLibrary runtime = SharedLibrary.open("libcudart.so");
    NativeFunction find = runtime.function("cudaGetDriverEntryPointByVersion");
    try (NativeBuffer found = new NativeBuffer(Long.BYTES);
        NativeBuffer version = new NativeBuffer(Integer.BYTES)) {
      assertThat(runtime.function("cudaRuntimeGetVersion").call(version)).isZero();
      assertThat(version.getInt(0)).isEqualTo(13000);
      assertThat(find.call("cuDriverGetVersion", found, 2020, 0L, 0L)).isZero();
      assertThat(NativeFunction.at(found.getLong(0)).call(version)).isZero();
      assertThat(find.call("cuCtxGetDevice", found, 2000, 0L, 0L)).isZero();
      assertThat(NativeFunction.at(found.getLong(0)).call(version)).isEqualTo(100);
    }
    Reference.reachabilityFence(standIn);
  }

  private static String log(String format, Object... rest) throws IOException {
    PluginLog log = new PluginLog(Libc.open(), false);
    Object[] arguments = new Object[5 + rest.length];
    System.arraycopy(new Object[] {WARN, 0L, "net.c", 7, format}, 0, arguments, 0, 5);
    System.arraycopy(rest, 0, arguments, 5, rest.length);
    NativeFunction.at(Pointer.nativeValue(CallbackReference.getFunctionPointer(log)))
        .call(arguments);
    return log.takeWarning();
  }
}
