package io.github.commskit.internal.inspection;

import io.github.commskit.FailureKind;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.diagnosis.JobStacks;
import io.github.commskit.internal.diagnosis.ThreadStack;
import io.github.commskit.internal.evidence.Failure;
import io.github.commskit.internal.evidence.Place;
import io.github.commskit.internal.fault.CallFault;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * Where the faults in system calls hit.
 *
 * @param lines for a failure's message
 * @param faulted the place of a call that was changed
 * @param recorded the place of a recorded socket's last call
 */
record CallPlaces(List<String> lines, Optional<Place> faulted, Optional<Place> recorded) {
  private static final int MOST_LINES = 16;
  private static final int KEY_DEPTH = 4;

  static CallPlaces of(List<CallFault> faults, JobStacks stacks) {
    List<String> lines = new ArrayList<>();
    List<Place> faulted = new ArrayList<>();
    List<Place> recorded = new ArrayList<>();
    for (CallFault fault : faults) {
      for (ThreadStack inCall :
          stacks.take(fault.process(), "as that call was " + fault.done(), fault::places)) {
        ThreadStack thread = fault.rdmaFunction().isPresent() ? inCall.outsideRdmaCore() : inCall;
        if (!thread.stack().own().isEmpty()) {
          String what =
              fault.rdmaFunction().orElse(thread.thread().call()) + " " + fault.done() + " in";
          lines.add(fault.process().who() + ": " + what + " " + thread.stack().brief());
          if (fault.isAPlaceAtFault()) {
            (fault.onlyRecords() ? recorded : faulted)
                .add(thread.stack().place(what + thread.stack().key(KEY_DEPTH), "after " + what));
          }
        }
      }
    }
    return new CallPlaces(
        Text.atMost(MOST_LINES, lines.stream().distinct().toList(), " calls, in stacks.txt"),
        faulted.stream().min(Comparator.comparing(Place::key)),
        recorded.stream().min(Comparator.comparing(Place::key)));
  }

  /** Where a rank gives up says less than the call whose fault made it give up. */
  Failure locate(Failure failure) {
    Place known = failure.place();
    FailureKind kind = failure.kind();
    boolean hasNoCode = known.code().isEmpty();
    if (faulted.isPresent()
        && (hasNoCode || kind == FailureKind.HANG || kind == FailureKind.EXIT)) {
      return Failure.at(faulted.get(), kind, failure.message());
    }
    String headline = Text.firstLine(failure.message()).replaceFirst(": .*", "");
    // The id stays that of the check, so it is the same on a machine that allows no tracing.
    return recorded
        .filter(place -> hasNoCode)
        .map(
            place ->
                new Place(
                    known.key(), headline + ", " + place.code(), place.sources(), known.detail()))
        .map(place -> new Failure(kind, failure.message(), place, failure.formerId()))
        .orElse(failure);
  }
}
