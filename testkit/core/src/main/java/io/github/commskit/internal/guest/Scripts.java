package io.github.commskit.internal.guest;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import org.apache.commons.io.IOUtils;

/** The shell scripts that lie beside this class. */
final class Scripts {
  private Scripts() {}

  static String init() throws IOException {
    return read("init.sh");
  }

  static String container() throws IOException {
    return read("container.sh");
  }

  private static String read(String name) throws IOException {
    return IOUtils.toString(Scripts.class.getResource(name), StandardCharsets.UTF_8);
  }
}
