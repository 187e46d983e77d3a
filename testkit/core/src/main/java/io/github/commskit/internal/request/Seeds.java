package io.github.commskit.internal.request;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;

/**
 * Gives each random choice a seed of its own, made of its purpose and its number under that
 * purpose. So a step that is left out or repeated changes no other step's bytes or order.
 */
public final class Seeds {
  private static final long MIX = 0x9E3779B97F4A7C15L;

  private final long scenarioSeed;
  private final Random scenarios;
  private final Map<String, Integer> uses = new HashMap<>();
  private String step = "";

  public Seeds(long runSeed, String id) {
    scenarioSeed = runSeed * MIX + id.hashCode();
    scenarios = new Random(scenarioSeed);
  }

  /** For the scenario's own choices. */
  public Random forScenario() {
    return scenarios;
  }

  /** Names the step of a sweep that the next choices belong to, or none. */
  public void enterStep(String name) {
    step = name;
  }

  Random next(String purpose) {
    String key = step + "\n" + purpose;
    long seed = (scenarioSeed * MIX + key.hashCode()) * MIX + uses.merge(key, 1, Integer::sum);
    return new Random(new SplittableRandom(seed).nextLong());
  }

  byte[] payload(int count) {
    byte[] bytes = new byte[count];
    new SplittableRandom(next("payload " + count).nextLong()).nextBytes(bytes);
    return bytes;
  }
}
