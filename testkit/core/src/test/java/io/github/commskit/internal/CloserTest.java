package io.github.commskit.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class CloserTest {
  @Test
  void closesEverythingInReverseAndKeepsTheFirstError() {
    List<String> closed = new ArrayList<>();
    Closer closer = new Closer();
    for (String name : List.of("older", "newer")) {
      closer.onClose(
          () -> {
            closed.add(name);
            throw new KitException(name);
          });
    }

    assertThatThrownBy(closer::close)
        .hasMessage("newer")
        .hasSuppressedException(new KitException("older"));
    assertThat(closed).containsExactly("newer", "older");
  }
}
