package io.github.commskit.internal.guest;

import java.util.List;

/** How QEMU runs a guest's processor. */
enum Accelerator {
  KVM(List.of("-accel", "kvm", "-cpu", "host")),
  /** The oldest x86-64-v2 model: wider vector units are slower to emulate than to do without. */
  EMULATION(List.of("-accel", "tcg", "-cpu", "Nehalem"));

  @SuppressWarnings("ImmutableEnumChecker") // List.of
  private final List<String> options;

  Accelerator(List<String> options) {
    this.options = options;
  }

  List<String> options() {
    return options;
  }
}
