package io.github.commskit.internal.settings;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** What the kit takes from the environment in which Maven runs. */
final class CallerEnvironment {
  static final Pattern STACK_VARIABLE =
      Pattern.compile(
          "(NCCL|RCCL|MSCCLPP|GLOO|OFI_NCCL|FI|UCX|TORCH|OMPI_MCA|PRTE_MCA|MPIR_CVAR)_.*");

  /** These would point ranks at the caller's network and devices rather than at their own. */
  private static final Pattern NAMES_A_PLACE =
      Pattern.compile(
          ".*_(IFNAME|IFACE|IF|ADDR|ADDRESS|COMM_ID|HCA|DEVICES?|DEVICE_NAME|GID_INDEX|GID_IDX|SOCKET_FAMILY|ADDR_RANGE|ADDR_FAMILY|HOSTNAME|if_include|if_exclude|hostfile|dash_host|agent)");

  /** A program cannot start without these. */
  private static final Set<String> BASICS =
      Set.of(
          "PATH",
          "HOME",
          "USER",
          "LANG",
          "LC_ALL",
          "JAVA_HOME",
          "LD_LIBRARY_PATH",
          "PYTHONPATH",
          "PYTHONUSERBASE");

  private CallerEnvironment() {}

  static Map<String, String> passedOn(Map<String, String> environment) {
    Map<String, String> passed = new TreeMap<>(environment);
    passed
        .keySet()
        .removeIf(
            name ->
                !BASICS.contains(name)
                    && (!STACK_VARIABLE.matcher(name).matches()
                        || NAMES_A_PLACE.matcher(name).matches()));
    return passed;
  }

  /** Those of the variables that are passed on which a replay needs to set. */
  static Map<String, String> forReplay(Map<String, String> environment) {
    Map<String, String> variables = passedOn(environment);
    variables
        .keySet()
        .removeIf(
            name ->
                (BASICS.contains(name) && !name.matches("LD_LIBRARY_PATH|PYTHON.*"))
                    || !name.matches("\\w+"));
    return variables;
  }

  /** The user's cache, unless it cannot be written. */
  static Optional<Path> cacheDirectory(Map<String, String> environment) {
    String configured = environment.getOrDefault("XDG_CACHE_HOME", "");
    Path home = Path.of(environment.getOrDefault("HOME", System.getProperty("user.home")));
    Path cache =
        (configured.isEmpty() ? home.resolve(".cache") : Path.of(configured))
            .resolve("comms")
            .toAbsolutePath();
    Path existing = cache;
    while (existing != null && !Files.exists(existing)) {
      existing = existing.getParent();
    }
    return existing != null && Files.isWritable(existing) ? Optional.of(cache) : Optional.empty();
  }
}
