package io.github.commskit.wire.nccl;

import java.io.IOException;

/** Bytes or text that do not follow the format they are read as. */
public final class WireFormatException extends IOException {
  private static final long serialVersionUID = 1L;

  public WireFormatException(String message) {
    super(message);
  }
}
