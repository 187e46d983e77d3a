package io.github.commskit.internal.settings;

import io.github.commskit.internal.KitException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The plans that a run reads, and those that it makes up.
 *
 * @param filesAreNamed false for the default directory, which need not be there
 * @param vary the values of each variable, among which an exploration chooses
 * @param mostPlans ends an exploration before its budget does, for the kit's own tests
 * @param mostFindings likewise
 */
public record PlanSettings(
    List<Path> files,
    boolean filesAreNamed,
    Duration budget,
    Map<String, List<String>> vary,
    long mostPlans,
    long mostFindings) {
  private static final Duration BUDGET = Duration.ofMinutes(5);

  /** A comma before anything else is part of a value, as in a list of devices. */
  private static final Pattern NEXT_VARIABLE =
      Pattern.compile("\\s*[,\\n]\\s*(?=[A-Za-z_]\\w*\\s*=)");

  private static final Pattern VARIABLE = Pattern.compile("([A-Za-z_]\\w*)\\s*=([^\\p{Cc}#]*)");

  static PlanSettings read(TypedValues values) {
    List<Path> named = values.existingPaths("plans");
    return new PlanSettings(
        named.isEmpty() ? List.of(values.base().resolve("src/test/comms")) : named,
        !named.isEmpty(),
        values.duration("budget", Duration.ofDays(1)).orElse(BUDGET),
        values.text("vary").map(PlanSettings::choices).orElse(Map.of()),
        values.number("stopAfterPlans", 1, Long.MAX_VALUE).orElse(Long.MAX_VALUE),
        values.number("stopAfterFindings", 1, Long.MAX_VALUE).orElse(Long.MAX_VALUE));
  }

  private static Map<String, List<String>> choices(String typed) {
    Map<String, List<String>> choices = new TreeMap<>();
    for (String item : NEXT_VARIABLE.split(typed.replaceFirst(",$", ""), -1)) {
      Matcher variable = VARIABLE.matcher(item);
      if (!variable.matches()) {
        throw new KitException(
            "comms.vary must be variables with their values, such as"
                + " NCCL_SOCKET_NTHREADS=1|4,NCCL_RAS_ENABLE=0|1");
      } else if (Harmless.namesASecret(variable.group(1))) {
        throw new KitException(
            "comms.vary: "
                + variable.group(1)
                + " may be a secret, and plans are published; set it with comms.environment");
      } else if (choices.put(
              variable.group(1),
              Stream.of(variable.group(2).split("\\|", -1)).map(String::strip).distinct().toList())
          != null) {
        throw new KitException("comms.vary names " + variable.group(1) + " twice");
      }
    }
    return Collections.unmodifiableMap(choices);
  }
}
