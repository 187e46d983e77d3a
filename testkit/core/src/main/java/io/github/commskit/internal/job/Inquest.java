package io.github.commskit.internal.job;

import io.github.commskit.internal.Directories;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.observe.Portrait;
import io.github.commskit.internal.session.Exchange;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** After a failure: saves the state of every rank, and says which of them wait or spin. */
final class Inquest {
  private static final int SHOWN_RANKS = 8;

  private Inquest() {}

  static List<String> hold(List<Seat> seats, Path file) {
    List<Optional<Exchange>> requests =
        seats.stream().map(seat -> seat.session().waitingIn()).toList();
    List<Portrait> portraits = Portrait.take(seats.stream().map(Seat::subject).toList());
    List<String> findings = new ArrayList<>();
    StringBuilder record = new StringBuilder();
    for (int index = 0; index < seats.size(); index++) {
      Portrait portrait = portraits.get(index);
      Optional<Exchange> request = requests.get(index);
      boolean alive = !portrait.second().processes().isEmpty();
      String state =
          portrait.subject().who()
              + (alive
                  ? request
                          .map(open -> " waits in `" + open.request().verb() + "`")
                          .orElse(" has no request open")
                      + " ("
                      + portrait.activity()
                      + ")"
                  : " is dead");
      record
          .append(state)
          .append(
              request
                  .map(open -> "\n  for " + Text.seconds(open.age()) + ": " + open.request())
                  .orElse(""))
          .append(Text.below(portrait.lines()))
          .append("\n\n");
      if (alive && (request.isPresent() || portrait.spins()) && findings.size() < SHOWN_RANKS) {
        findings.add(state);
      }
    }
    Directories.write(file, record.toString());
    return findings;
  }
}
