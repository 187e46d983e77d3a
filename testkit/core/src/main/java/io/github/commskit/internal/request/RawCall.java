package io.github.commskit.internal.request;

import io.github.commskit.Call;
import io.github.commskit.Listener;
import io.github.commskit.Rank;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.observe.IdleWaiter;
import io.github.commskit.internal.slot.JobProcesses;
import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.Fields;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;

/** A request whose sender keeps its own numbers, and decides by itself when the answer is due. */
public final class RawCall {
  private final SentCall call;

  private RawCall(SentCall call) {
    this.call = call;
  }

  /** A {@code pending} is followed by the same line again, until {@link #stopPolling}. */
  public static RawCall begin(Rank rank, String verb, Fields fields) {
    RankRequests requests = (RankRequests) rank;
    RawCall raw = new RawCall(requests.send(requests.request(verb, fields), true));
    requests.job().unread.remove(raw.call);
    return raw;
  }

  /** The public view, which waits as long as the request's own timeout allows. */
  public Call call() {
    return call;
  }

  /** Does not wait. Ends the scenario if the answer is {@code unsupported}. */
  public Optional<Answer> answer() {
    return call.exchange().answer().map(any -> call.answer());
  }

  /** Reads the {@code ok} answer; what does not parse is the rank program's mistake. */
  public <T> T read(Function<Fields, T> reader) {
    return call.exchange().read(reader);
  }

  public void stopPolling() {
    call.exchange().stopPolling();
  }

  /** Fails with a hang unless the answer comes within this time from now. */
  public void awaitWithin(Duration limit) {
    if (!call.endsWithin(limit)) {
      throw call.hang(Text.seconds(limit), Optional::empty);
    }
  }

  /** A quicker {@link Job#settle}, for a caller whose verdict does not depend on it. */
  public static void settle(Rank any) {
    JobProcesses processes = ((RankRequests) any).job().processes;
    IdleWaiter.awaitBriefly(processes.monitor(), processes.running());
  }

  /** Throws what the job has met since its last request. */
  public static void throwFirstFailure(Rank any) {
    ((RankRequests) any).job().processes.monitor().throwFirstFailure();
  }

  /** A listener of which only the handle is needed. */
  public static Listener listener(Rank rank, byte[] handle) {
    return new OpenListener((RankRequests) rank, -1, handle);
  }
}
