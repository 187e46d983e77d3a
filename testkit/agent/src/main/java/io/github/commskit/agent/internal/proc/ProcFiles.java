package io.github.commskit.agent.internal.proc;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Reads {@code /proc}, where any entry may vanish at any moment. */
public final class ProcFiles {
  private ProcFiles() {}

  public static String read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      // Some sysctls answer only a first read that is large enough, so ask for a page at a time.
      ByteArrayOutputStream text = new ByteArrayOutputStream();
      in.transferTo(text);
      return text.toString(StandardCharsets.UTF_8);
    }
  }

  /** Gives the empty string for an entry that has gone. */
  public static String readIfThere(String file) {
    try {
      return read(Path.of(file));
    } catch (IOException gone) {
      return "";
    }
  }

  /** The entries with numbers for names; none if the directory has gone. */
  public static List<Integer> numbersIn(String directory) {
    List<Integer> numbers = new ArrayList<>();
    String[] names = new File(directory).list();
    for (String name : names == null ? new String[0] : names) {
      if (Character.isDigit(name.charAt(0))) {
        numbers.add(Integer.valueOf(name));
      }
    }
    Collections.sort(numbers);
    return numbers;
  }

  /** The variables that the process started with, each as {@code NAME=value}. */
  public static List<String> environment(int pid) {
    return List.of(readIfThere("/proc/" + pid + "/environ").split("\0", -1));
  }
}
