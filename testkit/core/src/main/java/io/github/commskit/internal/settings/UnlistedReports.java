package io.github.commskit.internal.settings;

import io.github.commskit.internal.KitException;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Tells a run's files by their names, in a directory that is marked as the kit's but has no list.
 */
final class UnlistedReports {
  private static final Pattern OF_THE_RUN =
      Pattern.compile(
          "TEST-(io\\.github\\.commskit\\.[^/]*|[^/]*Scenario(\\$[^/]*)?)\\.xml"
              + "|runtime/(agent|probe|[a-z]+-?\\d+)\\.log|hello/(transcript|rank)[^/]*\\.log");
  private static final Pattern OF_A_SCENARIO =
      Pattern.compile(
          "[^/]+/(transcript\\.log|rank-\\d+\\.log|ranks\\.txt|stacks\\.txt|rdma-counters\\.json"
              + "|hold)");
  private static final Pattern OF_A_RANK = Pattern.compile("[^/]+/rank-\\d+/.+");
  private static final Pattern ID = Pattern.compile("\"id\": *\"([^\"]+)\"");

  private UnlistedReports() {}

  static List<Path> in(Path directory) {
    File report = directory.resolve(ReportsDirectory.JSON).toFile();
    try (Stream<Path> files = Files.walk(directory.resolve("."))) {
      Set<String> scenarios =
          ID.matcher(
                  report.isFile()
                      ? Files.readString(report.toPath(), StandardCharsets.ISO_8859_1)
                      : "")
              .results()
              .map(found -> plain(found.group(1)))
              .collect(Collectors.toSet());
      return files
          .filter(file -> Files.isRegularFile(file, LinkOption.NOFOLLOW_LINKS))
          .map(Path::normalize)
          .filter(
              file -> {
                String name = directory.relativize(file).toString();
                // A rank names its own files, and the report is written after them.
                boolean isEvidence =
                    OF_A_SCENARIO.matcher(name).matches()
                        || (OF_A_RANK.matcher(name).matches()
                            && file.toFile().lastModified() <= report.lastModified());
                return ReportsDirectory.REPORTS.contains(name)
                    || OF_THE_RUN.matcher(name).matches()
                    || (isEvidence && scenarios.contains(plain(name.split("/", 2)[0])));
              })
          .toList();
    } catch (IOException | UncheckedIOException e) {
      throw new KitException("cannot list " + directory + ": " + e, e);
    }
  }

  private static String plain(String id) {
    return id.replaceAll("\\W+", "_");
  }
}
