package io.github.commskit.plugin;

/**
 * An entry of {@code <knownFailures>}: an id glob as text, or {@code <id>} and {@code <reason>}.
 */
public final class KnownFailure {
  private String id = "";
  private String reason = "";

  /** Maven calls this for an entry that is plain text. */
  public void set(String glob) {
    this.id = glob;
  }

  public void setId(String glob) {
    this.id = glob;
  }

  public void setReason(String reason) {
    this.reason = reason;
  }

  String id() {
    return id.strip();
  }

  String reason() {
    return reason.strip().replaceAll("\\s+", " ");
  }
}
