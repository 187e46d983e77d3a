package io.github.commskit.internal.program;

import io.github.commskit.Port;
import io.github.commskit.Rank;
import io.github.commskit.RankProcess;
import io.github.commskit.internal.process.JobMonitor;
import io.github.commskit.internal.process.SupervisedProcess;
import io.github.commskit.internal.slot.PlainCommand;
import io.github.commskit.internal.slot.RankSlot;
import java.util.List;

/** The rank on whose host a plain program runs, as far as that program needs it. */
public interface ProgramHost extends Rank {
  RankSlot slot();

  JobMonitor monitor();

  List<Port> listenersOf(SupervisedProcess process);

  RankProcess processOf(PlainCommand command);
}
