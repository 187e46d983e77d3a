package io.github.commskit.internal.fault;

import io.github.commskit.internal.KitException;

/** A fault found nothing to act on, such as a rank that was dead already. */
public final class FaultNotInEffectException extends KitException {
  private static final long serialVersionUID = 1L;

  FaultNotInEffectException(String why) {
    super("a fault did not take effect: " + why);
  }
}
