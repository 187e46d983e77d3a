package io.github.commskit.internal.slot;

import java.util.BitSet;

/** The numbers of one process's listeners and connections. */
public final class ReferenceNumbers {
  private static final int NUMBERS = 1024;

  private final String who;
  private final BitSet inUse = new BitSet();

  ReferenceNumbers(String who) {
    this.who = who;
  }

  public int take() {
    int number = inUse.nextClearBit(0);
    if (number >= NUMBERS) {
      throw new IllegalStateException(
          who
              + " has "
              + NUMBERS
              + " listeners and connections open, which is all that the protocol allows");
    }
    inUse.set(number);
    return number;
  }

  public void giveBack(int number) {
    inUse.clear(number);
  }

  void clear() {
    inUse.clear();
  }

  boolean isEmpty() {
    return inUse.isEmpty();
  }
}
