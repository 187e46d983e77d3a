package io.github.commskit.internal.evidence;

/** Where a scenario's logs are. */
public final class EvidenceDirectory {
  private EvidenceDirectory() {}

  /**
   * Relative to the reports' directory. A rank program names its transports, so ids are untrusted.
   */
  public static String nameOf(String id) {
    return id.replaceAll("[^\\p{L}\\p{N}@#.\\[\\]$_-]", "_");
  }
}
