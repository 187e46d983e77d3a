package io.github.commskit.internal.request;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SeedsTest {
  @Test
  void leavingOutOneChoiceChangesNoOther() {
    Seeds all = new Seeds(1, "a.b");
    all.payload(8);
    all.next("a stray").nextLong();

    assertThat(all.payload(16))
        .isEqualTo(new Seeds(1, "a.b").payload(16))
        .isNotEqualTo(all.payload(16));
  }
}
