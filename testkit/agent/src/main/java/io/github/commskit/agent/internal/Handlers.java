package io.github.commskit.agent.internal;

import io.github.commskit.agent.internal.os.Children;
import io.github.commskit.agent.internal.os.Limits;
import io.github.commskit.agent.internal.os.Sysctls;
import io.github.commskit.agent.internal.proc.Observer;
import io.github.commskit.agent.internal.proc.Priorities;
import io.github.commskit.agent.internal.proc.ProcFiles;
import io.github.commskit.wire.agent.Command;
import io.github.commskit.wire.agent.Observation;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** What the agent does for each {@link Command}. */
final class Handlers {
  private final Map<String, Entry<?>> byName = new HashMap<>();

  private interface Handler<C, R> {
    R handle(C command) throws IOException;
  }

  /** A type of command, and its handler. */
  record Entry<C>(Class<C> type, Handler<C, ?> handler) {
    Object run(Object command) throws IOException {
      return handler.handle(type.cast(command));
    }
  }

  Handlers(Children children, Programs programs, Observer observer) {
    on(Command.Ping.class, ping -> true);
    on(Command.Locate.class, locate -> ProcFiles.locate(locate.variable()));
    on(Command.RunTool.class, tool -> Tools.run(children, tool));
    forPrograms(programs, observer);
    forTracing(programs);
    forNetworks(programs);
    forFiles();
  }

  private void forPrograms(Programs programs, Observer observer) {
    on(Command.Spawn.class, programs::spawn);
    on(Command.Signal.class, signal -> programs.signal(signal.process(), signal.signal()));
    on(Command.Kill.class, kill -> programs.kill(kill.process()));
    on(Command.KillOrphans.class, kill -> programs.killOrphans(kill.anchor()));
    on(
        Command.Observe.class,
        observe ->
            observer.observe(
                programs.anchor(observe.process()),
                // A count of leaks must have the newest process too.
                observe.parts().contains(Observation.Part.SCHEDULING)
                    ? programs.recentPids(observe.process())
                    : programs.pids(observe.process()),
                observe.parts()));
    on(
        Command.CheckActivity.class,
        check ->
            Observer.activity(
                programs.awaitsInput(check.process()),
                programs.recentPids(check.process()),
                check.earlier()));
    on(Command.ReadRunDelay.class, read -> Observer.runDelay(read.pid()));
    on(
        Command.LowerPriority.class,
        lower -> Priorities.lower(programs.pids(lower.process()), lower.threads()));
    on(Command.SetLimit.class, Limits::set);
  }

  private void forTracing(Programs programs) {
    on(Command.DumpCrashes.class, dump -> programs.traced(dump.process()).crashes());
    on(Command.DumpExits.class, dump -> programs.traced(dump.process()).exits(dump.status()));
    on(
        Command.DumpThreads.class,
        dump -> programs.traced(dump.process()).threads(dump.gapMillis(), dump.limitMillis()));
    on(
        Command.RecordOrigins.class,
        start -> programs.traced(start.process()).recordOrigins(start.hook()));
    on(
        Command.DumpOrigin.class,
        dump -> programs.traced(dump.process()).origin(dump.hook(), dump.pid(), dump.thing()));
    on(
        Command.InterceptCalls.class,
        start -> programs.traced(start.process()).intercept(start.hook(), start.rule()));
    on(
        Command.ReadInterception.class,
        read -> programs.traced(read.process()).interception(read.hook(), read.detail()));
    on(Command.RemoveHook.class, remove -> programs.traced(remove.process()).remove(remove.hook()));
    on(Command.Detach.class, detach -> programs.traced(detach.process()).detach());
  }

  private void forNetworks(Programs programs) {
    SocketCopies copies = new SocketCopies();
    on(
        Command.CopySockets.class,
        copy -> copies.take(copy.connection(), programs.pids(copy.process())));
    Dialer dialer = new Dialer();
    on(Command.Listen.class, dialer::listen);
    on(Command.Dial.class, dialer::dial);
    RdmaDialer rdma = new RdmaDialer();
    on(Command.DialRdma.class, rdma::dial);
    on(Command.Converse.class, dialer::converse);
    on(Command.SendCrowd.class, dialer::sendCrowd);
    on(
        Command.HangUp.class,
        hangUp ->
            copies.release(hangUp.connection())
                || rdma.hangUp(hangUp.connection())
                || dialer.hangUp(hangUp));
    on(Command.SetSysctl.class, set -> Sysctls.set(set.anchor(), set.name(), set.value()));
    on(Command.ReadNetFile.class, read -> ProcFiles.readNetFile(read.anchor(), read.name()));
  }

  private void forFiles() {
    on(Command.MakeDirectories.class, HostFiles::makeDirectories);
    on(Command.ClearDirectory.class, HostFiles::clear);
    on(Command.ListFiles.class, HostFiles::list);
    on(Command.ReplaceFile.class, HostFiles::replace);
    on(Command.ReadFile.class, HostFiles::read);
  }

  private <R, C extends Command<R>> void on(Class<C> type, Handler<C, R> handler) {
    byName.put(type.getSimpleName(), new Entry<>(type, handler));
  }

  Entry<?> named(String name) throws IOException {
    Entry<?> entry = byName.get(name);
    if (entry == null) {
      throw new IOException("unknown command " + name);
    }
    return entry;
  }
}
