package io.github.commskit.stacks.internal.library;

import com.sun.jna.Native;
import com.sun.jna.Platform;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/**
 * Starts JNA cheaply. Left alone it runs ldconfig, seeds a secure random generator and writes to
 * the home directory, which costs seconds under emulation and fails in a read-only container.
 */
final class Jna {
  private static final String DISPATCHER = "libjnidispatch.so";
  private static final String DISPATCHER_PATH = "jna.boot.library.path";

  private Jna() {}

  static synchronized void start() throws IOException {
    String unpacked = System.getProperty(DISPATCHER_PATH);
    if (unpacked != null) {
      load(new File(unpacked, DISPATCHER));
      return;
    }
    File directory = newDirectory();
    File dispatcher = new File(directory, DISPATCHER);
    try {
      unpack(dispatcher);
      load(dispatcher);
      System.setProperty("jna.platform.library.path", "");
      System.setProperty("jna.nounpack", "true");
      System.setProperty(DISPATCHER_PATH, directory.getPath());
      if (Native.POINTER_SIZE != Long.BYTES) {
        throw new IOException("native stacks need a 64-bit Java");
      }
    } finally {
      dispatcher.delete();
      directory.delete();
    }
  }

  /** If JNA's own attempt fails, as with no free descriptor, its classes stay broken for good. */
  private static void load(File dispatcher) throws IOException {
    try {
      if (dispatcher.exists()) {
        System.load(dispatcher.getAbsolutePath());
      }
    } catch (UnsatisfiedLinkError e) {
      throw new IOException(
          "cannot load JNA, which needs a free descriptor and a directory that allows execution: "
              + e.getMessage(),
          e);
    }
  }

  private static File newDirectory() throws IOException {
    String name = "comms-jna-" + System.nanoTime();
    String temporary = System.getProperty("java.io.tmpdir");
    for (String parent : new String[] {System.getenv("COMMS_CACHE_DIR"), temporary}) {
      if (parent != null && new File(parent, name).mkdir()) {
        return new File(parent, name);
      }
    }
    throw new IOException("cannot unpack JNA: " + temporary + " is not writable");
  }

  private static void unpack(File target) throws IOException {
    String resource = "/com/sun/jna/" + Platform.RESOURCE_PREFIX + "/" + DISPATCHER;
    try (InputStream in = Jna.class.getResourceAsStream(resource);
        OutputStream out = new FileOutputStream(target)) {
      if (in == null) {
        throw new IOException("native stacks do not run on " + Platform.RESOURCE_PREFIX);
      }
      in.transferTo(out);
    }
  }
}
