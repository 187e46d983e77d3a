package io.github.commskit.it;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;

/** Where the benchmarks put what they measure. */
final class Figures {
  private Figures() {}

  static void note(String format, Object... values) throws IOException {
    String line = "- " + String.format(Locale.ROOT, format, values) + "\n";
    System.out.print(line);
    Files.writeString(
        Places.TARGET.resolve("benchmarks.md"),
        line,
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  static double seconds(Duration duration) {
    return duration.toMillis() / 1000.0;
  }

  static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return sorted[sorted.length / 2];
  }

  /** The median of five runs, in seconds. */
  static double timed(Runnable work) {
    return median(
        IntStream.range(0, 5)
            .mapToDouble(
                round -> {
                  long start = System.nanoTime();
                  work.run();
                  return (System.nanoTime() - start) / 1e9;
                }));
  }
}
