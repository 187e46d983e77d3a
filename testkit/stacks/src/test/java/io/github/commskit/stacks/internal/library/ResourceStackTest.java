package io.github.commskit.stacks.internal.library;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class ResourceStackTest {
  @Test
  void releasesEverythingOnceInReverseOrderAndKeepsTheFirstFailure() throws IOException {
    List<String> released = new ArrayList<>();
    ResourceStack owner = new ResourceStack();
    for (String name : List.of("socket", "region", "pair")) {
      owner.own(
          () -> {
            released.add(name);
            if (!name.equals("socket")) {
              throw new IOException(name + " is busy");
            }
          });
    }

    assertThatIOException()
        .isThrownBy(owner::close)
        .withMessage("pair is busy")
        .satisfies(e -> assertThat(e).hasSuppressedException(new IOException("region is busy")));
    owner.close();

    assertThat(released).containsExactly("pair", "region", "socket");
  }
}
