package io.github.commskit.it;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing under it/released is edited to suit a later build. */
class ReleasedFilesIT {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "projects/gloo",
        "projects/java-rank",
        "projects/own-scenario",
        "projects/python-rank",
        "projects/verdicts",
        "ranks/header"
      })
  void aCopyIsThatOfTheRelease(String directory) {
    Shell.run(
        "diff",
        "-ru",
        "--exclude=target",
        Release.sources().resolve("it").resolve(directory).toString(),
        Release.FROZEN.resolve(directory).toString());
  }

  @Test
  void theReportsAreAsTheReleaseWroteThem() {
    Shell.run("env", "-C", Release.FROZEN + "/reports", "sha256sum", "--check", "SHA256SUMS");
  }
}
