package io.github.commskit.plugin;

/**
 * An entry of {@code <knownFailures>}: an id glob as text, or {@code <id>} with any of {@code
 * <reason>}, {@code <kind>} and {@code <finding>}.
 */
public final class KnownFailure {
  private String id = "";
  private String reason = "";
  private String kind = "";
  private String finding = "";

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

  public void setKind(String kind) {
    this.kind = kind;
  }

  public void setFinding(String finding) {
    this.finding = finding;
  }

  /** As it would be typed. A finding's id holds its kind. */
  String id() {
    String only = (finding.isBlank() ? kind : finding).strip();
    return id.strip() + (only.isEmpty() ? "" : "=" + only);
  }

  String reason() {
    return reason.strip().replaceAll("\\s+", " ");
  }
}
