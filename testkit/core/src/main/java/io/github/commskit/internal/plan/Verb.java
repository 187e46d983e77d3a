package io.github.commskit.internal.plan;

import io.github.commskit.internal.Text;
import java.util.List;

/** What a step does. Parsing, printing, shrinking and the manual's table all follow from this. */
public enum Verb {
  ROOT(Kind.JOB, "as NAME [of RANKS] [fixed]", "0 root as a", "join"),
  JOIN(Kind.JOB, "[NAME] [nonblocking]", "0,2 join a &", "join"),
  ALLGATHER(Kind.JOB, "[NAME] [size BYTES] [among RANKS]", "all allgather size 64", "bootstrap"),
  BARRIER(Kind.JOB, "[NAME] [among RANKS]", "0,2 barrier among 0,2", "barrier"),
  SEND(Kind.JOB, "[NAME] to RANK [tag TAG] [size BYTES]", "1 send to 0 tag 5", "messages"),
  RECV(Kind.JOB, "[NAME] from RANK [tag TAG] [size BYTES]", "0 recv from 1 tag 5", "messages"),
  ABORT(Kind.JOB, "[NAME]", "0 abort", "abort"),
  LEAVE(Kind.JOB, "[NAME]", "all leave a", "join"),
  MEMBERS(Kind.COMMUNICATOR, "[NAME]", "all members b", "communicators"),
  STATUS(Kind.COMMUNICATOR, "[NAME]", "0 status a", "communicators"),
  SPLIT(Kind.COMMUNICATOR, "[NAME] [as NAME] [key KEY]", "0,1 split a as b &", "split"),
  SHRINK(
      Kind.COMMUNICATOR,
      "[NAME] as NAME exclude RANKS [abort]",
      "0,1 shrink a as b exclude 2",
      "shrink"),
  ALLREDUCE(Kind.COMMUNICATOR, "[NAME] [size BYTES]", "all allreduce a size 4096", "allreduce"),
  EXCHANGE(
      Kind.COMMUNICATOR,
      "[NAME] [to RANK] [from RANK] [size BYTES]",
      "0 exchange a to 1 &",
      "peer-data"),
  ENQUEUE(Kind.COMMUNICATOR, "[NAME] [to RANK] [from RANK]", "all enqueue a", "async-error"),
  LISTEN(Kind.TRANSPORT, "as NAME", "1 listen as l", "transport"),
  CHECK(Kind.TRANSPORT, "NAME", "0 check l", "check"),
  CONNECT(Kind.TRANSPORT, "NAME as NAME", "0 connect l as out &", "transport"),
  ACCEPT(Kind.TRANSPORT, "NAME as NAME", "1 accept l as in", "transport"),
  WRITE(Kind.TRANSPORT, "NAME [size BYTES]", "0 write out size 1000 &", "transport"),
  READ(Kind.TRANSPORT, "NAME [size BYTES]", "1 read in", "transport"),
  WRITE_BATCH(
      Kind.TRANSPORT, "NAME [count COUNT] [size BYTES]", "0 write-batch out count 4 &", "batch"),
  READ_BATCH(
      Kind.TRANSPORT,
      "NAME [count COUNT] [size BYTES] [flush]",
      "1 read-batch in count 4",
      "batch"),
  CLOSE(Kind.TRANSPORT, "NAME", "0 close out", "transport"),
  FINALIZE(Kind.TRANSPORT, "", "0 finalize", "finalize"),
  KILL(Kind.PROCESS, "", "2 kill"),
  QUIT(Kind.PROCESS, "", "2 quit"),
  RESTART(Kind.PROCESS, "[inheriting N] [ipv6]", "2 restart"),
  SIGNAL(Kind.PROCESS, "SIGNAL", "1 signal 13"),
  FREEZE(Kind.PROCESS, "", "1 freeze"),
  DESCRIPTORS(Kind.PROCESS, "SPARE", "1 descriptors 2"),
  MEMLOCK(Kind.PROCESS, "KIB", "1 memlock 64"),
  HOLD_SOCKETS(Kind.PROCESS, "", "1 hold-sockets"),
  STRAY(Kind.PROCESS, "STRAY [of NAME] [late] [stay]", "0 stray junk"),
  HOLD(Kind.CALL, "CALL [on SOCKET] [nth N]", "1 hold send"),
  FAIL(Kind.CALL, "CALL [on SOCKET] [nth N] [with ERROR]", "1 fail accept nth 2 with EMFILE"),
  KILL_AT(Kind.CALL, "CALL [on SOCKET] [nth N]", "1 kill-at recv nth 3"),
  INTERRUPT(Kind.CALL, "[CALL] [on SOCKET] [nth N]", "1 interrupt poll"),
  SHORTEN(Kind.CALL, "[CALL] to N [on SOCKET] [nth N]", "1 shorten to 3"),
  PARTITION(Kind.HOST, "[from RANKS]", "2 partition from 0,1"),
  CUT_RDMA(Kind.HOST, "[from RANKS]", "1 cut-rdma"),
  HOLD_HANDSHAKES(Kind.HOST, "from RANK", "0 hold-handshakes from 1"),
  LOSE(Kind.HOST, "PERCENT", "0 lose 10"),
  RATE(Kind.HOST, "KBITS", "0 rate 20000"),
  DELAY(Kind.HOST, "MS", "0 delay 20"),
  SILENCE_RESOLVER(Kind.HOST, "", "0 silence-resolver"),
  SILENCE_ARP(Kind.HOST, "", "0 silence-arp"),
  SYSCTL(Kind.HOST, "SYSCTL SETTING", "0 sysctl net.core.somaxconn 1"),
  INTERFACE(Kind.HOST, "INTERFACE NETWORK", "0 interface docker0 192.0.2.1/24"),
  OWN_NAME(Kind.HOST, "ADDRESS", "0 own-name 127.0.1.1"),
  NO_IPV4(Kind.HOST, "", "0 no-ipv4"),
  UNDO(Kind.CONTROL, "[FAULT]", "1 undo hold"),
  WAIT(Kind.CONTROL, "", "0 wait"),
  EXPECT(Kind.CONTROL, "ANSWER", "0 expect error"),
  SLEEP(Kind.WHOLE_JOB, "MS", "sleep 200"),
  END(Kind.WHOLE_JOB, "", "end");

  /** The first three are requests, and the next three faults. */
  public enum Kind {
    JOB,
    COMMUNICATOR,
    TRANSPORT,
    PROCESS,
    CALL,
    HOST,
    CONTROL,
    WHOLE_JOB
  }

  private final Kind kind;
  private final String usage;
  private final String example;
  private final String needs;

  @SuppressWarnings("ImmutableEnumChecker") // It is an unmodifiable list.
  private final List<Slot> slots;

  Verb(Kind kind, String usage, String example) {
    this(kind, usage, example, "");
  }

  Verb(Kind kind, String usage, String example, String needs) {
    this.kind = kind;
    this.usage = usage;
    this.example = example;
    this.needs = needs;
    this.slots = Slot.allIn(needs.isEmpty() ? usage : usage + " [timeout MS]");
  }

  public Kind kind() {
    return kind;
  }

  public String word() {
    return Text.word(this);
  }

  /** Without the {@code timeout} that each request may have. */
  public String usage() {
    return (word() + " " + usage).strip();
  }

  public String example() {
    return example;
  }

  /** The word of {@code can=} behind a request. */
  public String needs() {
    return needs;
  }

  public List<Slot> slots() {
    return slots;
  }

  public boolean isRequest() {
    return !needs.isEmpty();
  }

  public boolean isFault() {
    return kind == Kind.PROCESS || kind == Kind.CALL || kind == Kind.HOST;
  }
}
