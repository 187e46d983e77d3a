package io.github.commskit.wire.protocol;

/** How a request ended. */
public enum Status {
  OK("ok"),
  ERROR("error"),
  UNSUPPORTED("unsupported"),
  PENDING("pending");

  private final String word;

  Status(String word) {
    this.word = word;
  }

  public String word() {
    return word;
  }

  static Status parse(String word) {
    for (Status status : values()) {
      if (status.word.equals(word)) {
        return status;
      }
    }
    throw new MalformedLineException(
        "`" + word + "` is no status; it must be ok, error, unsupported or pending");
  }
}
