package io.github.commskit.internal.fault;

import io.github.commskit.Fault;
import io.github.commskit.internal.Closer;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.session.EvidenceFile;
import java.util.concurrent.atomic.AtomicBoolean;

/** The faults that a scenario has in force. Closing it undoes them, the latest first. */
public final class Faults implements AutoCloseable {
  private final Closer inForce = new Closer();
  private final EvidenceFile transcript;

  public Faults(EvidenceFile transcript) {
    this.transcript = transcript;
  }

  /** Records a fault that has no undoing. */
  public void landed(String who, String what) {
    transcript.note(who + " ! " + what);
  }

  /** Call it as soon as there is something to undo, and confirm the landing afterwards. */
  Fault landed(String who, String what, Runnable undoing) {
    landed(who, what);
    AtomicBoolean undone = new AtomicBoolean();
    Fault fault =
        () -> {
          if (undone.compareAndSet(false, true)) {
            undoing.run();
            transcript.note(who + " ! undone: " + what);
          }
        };
    inForce.onClose(fault::undo);
    return fault;
  }

  static void confirm(boolean landed, String what) {
    if (!landed) {
      throw new KitException("a fault did not land: " + what);
    }
  }

  @Override
  public void close() {
    inForce.close();
  }
}
