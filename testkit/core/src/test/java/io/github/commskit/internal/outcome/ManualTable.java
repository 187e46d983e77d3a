package io.github.commskit.internal.outcome;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads a table of the manual, so that a test can hold the code to it. */
public final class ManualTable {
  private ManualTable() {}

  /** The rows of the table with this first heading: the other cells, by the first. */
  public static Map<String, List<String>> of(String page, String heading) throws IOException {
    Map<String, List<String>> rows = new LinkedHashMap<>();
    Files.readAllLines(Path.of("../../src/site/markdown", page)).stream()
        .dropWhile(line -> !line.startsWith("| " + heading + " |"))
        .skip(2)
        .takeWhile(line -> line.startsWith("|"))
        .map(
            line -> List.of(line.replace("`", "").replaceAll("^\\| | \\|$", "").split(" \\| ", -1)))
        .forEach(cells -> rows.put(cells.get(0), cells.subList(1, cells.size())));
    return rows;
  }
}
