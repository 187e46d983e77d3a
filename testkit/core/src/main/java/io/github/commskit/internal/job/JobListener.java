package io.github.commskit.internal.job;

import io.github.commskit.internal.evidence.ScenarioRecord;

/** Hears of one job, for the console and the reports. */
public interface JobListener {
  /** A line for the user while the job takes long. */
  void progress(String line);

  void ended(ScenarioRecord record);
}
