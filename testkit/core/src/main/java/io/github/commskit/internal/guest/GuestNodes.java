package io.github.commskit.internal.guest;

import io.github.commskit.internal.Closer;
import io.github.commskit.internal.KitException;
import io.github.commskit.internal.Parallel;
import io.github.commskit.internal.Text;
import io.github.commskit.internal.container.HostFiles;
import io.github.commskit.internal.container.Probe;
import io.github.commskit.internal.container.Yard;
import io.github.commskit.internal.runtime.Node;
import io.github.commskit.internal.runtime.NodeSource;
import io.github.commskit.internal.runtime.Workshop;
import io.github.commskit.internal.settings.Settings;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.opentest4j.TestAbortedException;

/** The nodes that have an RDMA device: one guest each, started on first need. */
public final class GuestNodes implements NodeSource {
  private final Closer closer = new Closer();
  private final List<GuestContainer> running = new ArrayList<>();
  private final Workshop workshop;
  private final Yard yard;
  private final Probe probe;
  private final NodeSource containers;
  private int started;
  private GuestContainer.@Nullable Site site;

  /** Kept so that the later scenarios do not each wait for the same failure. */
  private @Nullable RuntimeException failure;

  public GuestNodes(Workshop workshop, Yard yard, Probe probe, NodeSource containers) {
    this.workshop = workshop;
    this.yard = yard;
    this.probe = probe;
    this.containers = containers;
  }

  @Override
  public synchronized List<Node> nodes(int count) {
    dropEnded();
    if (count > running.size()) {
      if (failure != null) {
        throw failure;
      }
      try {
        start(count - running.size());
      } catch (RuntimeException e) {
        failure = e;
        throw e;
      }
    }
    return running.stream().limit(count).map(GuestContainer::node).toList();
  }

  /** A stack can crash the guest's kernel; that must cost one scenario, and not all after it. */
  private void dropEnded() {
    for (GuestContainer guest : List.copyOf(running)) {
      if (!guest.node().agent().isConnected()) {
        workshop.progress().accept(guest.node().hostName() + " has ended" + guest.log());
        running.remove(guest);
        guest.close();
      }
    }
  }

  private void start(int count) {
    GuestContainer.Site common = site();
    workshop
        .progress()
        .accept("Starting " + Text.count(count, "RDMA guest") + " (" + common.guest() + ")");
    List<String> names =
        IntStream.range(started, started + count).mapToObj(i -> "guest" + i).toList();
    started += count;
    running.addAll(Parallel.map(names, name -> closer.add(new GuestContainer(common, name))));
  }

  private GuestContainer.Site site() {
    if (site == null) {
      PreparedGuest guest = prepared();
      Tools tools = guest.tools();
      site =
          new GuestContainer.Site(
              workshop,
              yard,
              probe.pidMode(),
              guest,
              HostFiles.forGuests(workshop, List.of(tools.qemu(), tools.ip(), tools.rdma())),
              workshop.settings().image().map(image -> containers.nodes(1).get(0)));
    }
    return site;
  }

  private PreparedGuest prepared() {
    Settings settings = workshop.settings();
    if (settings.rdma() == Settings.RdmaChoice.OFF) {
      throw new TestAbortedException("comms.rdma is off; run with -Dcomms.rdma=guest");
    }
    Guests guests = new Guests(settings.cacheDirectory(), settings.kernel());
    Optional<Gap> noProvider = guests.missingProvider().filter(gap -> settings.image().isEmpty());
    if (noProvider.isPresent()) {
      throw new TestAbortedException(noProvider.get().toString());
    }
    try {
      if (settings.rdma() == Settings.RdmaChoice.GUEST) {
        return guests.prepare(workshop.progress());
      }
      return guests
          .find()
          .orElseThrow(
              () ->
                  new TestAbortedException(
                      "no RDMA guest is prepared; run: mvn comms:prepare (both goals need the same"
                          + " comms.kernel), or add -Dcomms.rdma=guest"));
    } catch (GuestUnavailableException e) {
      throw new TestAbortedException(e.getMessage(), e);
    } catch (IOException e) {
      throw new KitException("preparing the RDMA guest failed: " + e.getMessage(), e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new KitException("interrupted while preparing the RDMA guest", e);
    }
  }

  @Override
  public void close() {
    closer.close();
  }
}
