package io.github.commskit.internal.job;

import io.github.commskit.internal.fault.Faults;
import io.github.commskit.internal.session.EvidenceFile;
import io.github.commskit.internal.session.Watch;
import java.nio.file.Path;
import java.util.Random;

/** What all parts of one running job share. */
record Stage(
    JobPlan plan,
    Watch watch,
    Faults faults,
    EvidenceFile transcript,
    Random random,
    Path sharedDirectory) {
  byte[] payload(int count) {
    byte[] bytes = new byte[count];
    random.nextBytes(bytes);
    return bytes;
  }
}
