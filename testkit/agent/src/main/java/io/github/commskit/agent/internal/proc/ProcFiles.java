package io.github.commskit.agent.internal.proc;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/** Reads {@code /proc}, where any entry may vanish at any moment. */
public final class ProcFiles {
  private static final int FIRST_READ_BYTES = 2048;

  private ProcFiles() {}

  public static String read(Path file) throws IOException {
    try (InputStream in = new FileInputStream(file.toFile())) {

      byte[] text = new byte[FIRST_READ_BYTES];
      int length = 0;
      for (int count = in.read(text);
          count > 0;
          count = in.read(text, length, text.length - length)) {
        length += count;
        text = length < text.length ? text : Arrays.copyOf(text, 4 * length);
      }
      return new String(text, 0, length, StandardCharsets.UTF_8);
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

  /** Where a link leads; the empty string if it has gone. */
  public static String linkIfThere(String link) {
    try {
      return Files.readSymbolicLink(Path.of(link)).toString();
    } catch (IOException gone) {
      return "";
    }
  }

  public static String readNetFile(int anchor, String name) throws IOException {
    return read(Path.of(directory(anchor), "net", name));
  }

  public static boolean sharesNetwork(int pid, int other) {
    return linkIfThere("/proc/" + pid + "/ns/net")
        .equals(linkIfThere("/proc/" + other + "/ns/net"));
  }

  public static List<String> mountPoints(int anchor) throws IOException {
    return read(Path.of(directory(anchor), "mountinfo"))
        .lines()
        .map(line -> line.split(" ", 6)[4].translateEscapes())
        .toList();
  }

  /** A line of a task's {@code status}, without its name; empty if the task has gone. */
  public static String status(String task, String name) {
    String text = readIfThere("/proc/" + task + "/status");
    int line = text.indexOf("\n" + name + ":");
    return line < 0
        ? ""
        : text.substring(line + name.length() + 2, text.indexOf('\n', line + 1)).strip();
  }

  static boolean hasCapability(int number) {
    return (Long.parseUnsignedLong(status("self", "CapEff"), 16) >> number & 1) == 1;
  }

  /** The pid of the process that has this {@code NAME=value} in its environment. */
  public static int locate(String variable) throws IOException {
    List<Integer> pids = numbersIn("/proc");
    Collections.reverse(pids);
    for (int pid : pids) {
      if (environment(pid).contains(variable) && status(String.valueOf(pid), "PPid").equals("0")) {
        return pid;
      }
    }
    throw new IOException("no process has " + variable);
  }

  private static String directory(int anchor) {
    return anchor == 0 ? "/proc/self" : "/proc/" + anchor;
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
