package io.github.commskit.internal.guest;

import java.time.Duration;
import java.util.List;

/** How QEMU runs a guest's processor. */
enum Accelerator {
  /**
   * Some nested hosts let KVM be opened and then never run the guest. The limit is long all the
   * same, because a boot that misses it leaves an emulated guest in the cache.
   */
  KVM(List.of("-accel", "kvm", "-cpu", "host"), Duration.ofMinutes(1)),
  /** The oldest x86-64-v2 model: wider vector units are slower to emulate than to do without. */
  EMULATION(List.of("-accel", "tcg", "-cpu", "Nehalem"), Duration.ofMinutes(3));

  @SuppressWarnings("ImmutableEnumChecker") // List.of
  private final List<String> options;

  private final Duration bootLimit;

  Accelerator(List<String> options, Duration bootLimit) {
    this.options = options;
    this.bootLimit = bootLimit;
  }

  List<String> options() {
    return options;
  }

  Duration bootLimit() {
    return bootLimit;
  }
}
