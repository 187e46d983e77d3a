package io.github.commskit.it;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The parts of the manual's pages that tests write, each between two comments. */
final class Manual {
  static final Path PAGES = Places.MODULE.resolveSibling("src/site/markdown");

  private static final String START = "<!-- generated -->\n\n";
  private static final String END = "\n<!-- end -->";

  private Manual() {}

  static String lineWith(String page, String text) throws IOException {
    return Files.readAllLines(PAGES.resolve(page)).stream()
        .filter(line -> line.contains(text))
        .findFirst()
        .orElseThrow();
  }

  static String generated(String page) throws IOException {
    String text = Files.readString(PAGES.resolve(page));
    return text.substring(text.indexOf(START) + START.length(), text.indexOf(END));
  }

  static void rewrite(String page, String part) throws IOException {
    String text = Files.readString(PAGES.resolve(page));
    Files.writeString(
        PAGES.resolve(page), text.replace(START + generated(page) + END, START + part + END));
  }
}
