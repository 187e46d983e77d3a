package io.github.commskit.internal.report;

/** Where a scenario's logs are. */
public final class Evidence {
  private Evidence() {}

  /**
   * Relative to the reports' directory. A rank program names its transports, so ids are untrusted.
   */
  public static String directoryName(String id) {
    return id.replaceAll("[^\\p{L}\\p{N}@#.\\[\\]$_-]", "_");
  }
}
