package io.github.commskit.internal.request;

import io.github.commskit.Call;
import io.github.commskit.JobId;
import io.github.commskit.LeakCheck;
import io.github.commskit.Rank;
import io.github.commskit.Ranks;
import io.github.commskit.internal.Text;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/**
 * Ranks that act together.
 *
 * @param named whether collectives name their members
 */
record RankSet(JobRanks job, List<RankRequests> members, boolean named) implements Ranks {
  @Override
  public List<Rank> list() {
    return List.copyOf(members);
  }

  @Override
  public Iterator<Rank> iterator() {
    return list().iterator();
  }

  @Override
  public Ranks without(Rank rank) {
    return new RankSet(
        job, members.stream().filter(member -> member.index() != rank.index()).toList(), named);
  }

  @Override
  public Ranks within(Duration timeout) {
    return new RankSet(job, members.stream().map(member -> member.within(timeout)).toList(), named);
  }

  @Override
  public Ranks asGroup() {
    return new RankSet(job, members, true);
  }

  @Override
  public List<Call> beginJoin(JobId id) {
    return each(rank -> rank.beginJoin(id));
  }

  @Override
  public void join(JobId id) {
    job.awaitAll(beginJoin(id));
  }

  @Override
  public void allGather(int sliceBytes) {
    PayloadLimits.requireAllGatherFits(sliceBytes, members.size());
    members.forEach(RankRequests::client);
    Map<Integer, byte[]> slices = new LinkedHashMap<>();
    members.forEach(rank -> slices.put(rank.index(), job.payload(sliceBytes)));
    List<Rank> entering = new ArrayList<>(members);
    Collections.shuffle(entering, job.seeds.next("order of " + indexes()));
    List<Call> calls = new ArrayList<>();
    for (Rank rank : entering) {
      byte[] slice = Objects.requireNonNull(slices.get(rank.index()));
      calls.add(named ? rank.beginAllGather(slice, indexes()) : rank.beginAllGather(slice));
    }
    job.awaitAll(calls);
    calls.sort(Comparator.comparingInt(call -> call.rank().index()));
    calls.forEach(
        call -> AllGatherCheck.check(Text.rank(call.rank().index()), call.data(), slices));
  }

  @Override
  public List<Call> beginBarrier() {
    return each(rank -> named ? rank.beginBarrier(indexes()) : rank.beginBarrier());
  }

  @Override
  public void barrier() {
    job.awaitAll(beginBarrier());
  }

  @Override
  public void leave() {
    job.awaitAll(each(Rank::beginLeave));
  }

  @Override
  public LeakCheck leaks() {
    return job.leaks.apply(indexes());
  }

  private List<Integer> indexes() {
    return members.stream().map(Rank::index).toList();
  }

  private List<Call> each(Function<Rank, Call> request) {
    // A process that is due starts first, or its start would count against the others' time.
    members.forEach(RankRequests::client);
    return members.stream().map(request).toList();
  }
}
