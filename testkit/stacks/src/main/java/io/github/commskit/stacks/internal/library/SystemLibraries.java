package io.github.commskit.stacks.internal.library;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;

/** Tells whether the dynamic loader would find a library, without loading anything native. */
public final class SystemLibraries {
  private SystemLibraries() {}

  public static boolean isInstalled(String soname) {
    String triplet = System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu";
    String directories = "/usr/lib/" + triplet + ":/usr/lib64:/usr/lib:/lib/" + triplet + ":/lib64";
    String extra = System.getenv("LD_LIBRARY_PATH");
    for (String directory :
        (extra == null ? directories : extra + ":" + directories).split(":", -1)) {
      if (new File(directory, soname).isFile()) {
        return true;
      }
    }
    try (InputStream cache = new FileInputStream("/etc/ld.so.cache")) {
      return new String(cache.readAllBytes(), StandardCharsets.ISO_8859_1)
          .contains("/" + soname + "\0");
    } catch (IOException noCache) {
      return false;
    }
  }
}
