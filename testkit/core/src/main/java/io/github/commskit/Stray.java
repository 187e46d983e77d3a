package io.github.commskit;

import java.nio.charset.StandardCharsets;
import java.util.Random;
import java.util.function.Function;

/**
 * A peer that does not belong to the job: what it sends, and how it goes. See also {@link
 * Handshake}.
 */
public final class Stray {
  /** What a stray does once it has written. */
  public enum Ending {
    /** Leaves by FIN. */
    CLOSE,
    /** Leaves by RST. */
    RESET,
    /** Stays until it is told to leave, or the scenario ends. */
    STAY
  }

  private final String description;
  private final Function<Random, byte[]> bytes;
  private final Ending ending;

  private final boolean late;

  private Stray(String description, Function<Random, byte[]> bytes, Ending ending) {
    this(description, bytes, ending, false);
  }

  private Stray(String description, Function<Random, byte[]> bytes, Ending ending, boolean late) {
    this.late = late;
    this.description = description;
    this.bytes = bytes;
    this.ending = ending;
  }

  public static Stray close() {
    return seeded("nothing", 0);
  }

  public static Stray reset() {
    return close().then(Ending.RESET);
  }

  public static Stray silent() {
    return close().then(Ending.STAY);
  }

  public static Stray partial() {
    return seeded("3 bytes", 3);
  }

  public static Stray wrongCookie() {
    return seeded("a wrong cookie", 12);
  }

  public static Stray junk() {
    return seeded("4 KiB of junk", 4096);
  }

  public static Stray httpGet() {
    return sending(
        "an HTTP GET",
        "GET /health HTTP/1.1\r\nHost: rank\r\nAccept: */*\r\n\r\n"
            .getBytes(StandardCharsets.US_ASCII));
  }

  /** Sends these bytes and closes. */
  public static Stray sending(byte[] bytes) {
    return sending(bytes.length + " bytes", bytes);
  }

  static Stray sending(String description, byte[] bytes) {
    byte[] copy = bytes.clone();
    return new Stray(description, random -> copy.clone(), Ending.CLOSE);
  }

  private static Stray seeded(String description, int count) {
    return new Stray(
        description,
        random -> {
          byte[] bytes = new byte[count];
          random.nextBytes(bytes);
          return bytes;
        },
        Ending.CLOSE);
  }

  public Stray then(Ending otherEnding) {
    return new Stray(description, bytes, otherEnding, late);
  }

  /**
   * The same stray, but it writes only when the rank has accepted it and found nothing to read. A
   * rank that accepts nobody at that time gets the bytes after a moment all the same.
   */
  public Stray late() {
    return new Stray(description, bytes, ending, true);
  }

  public boolean isLate() {
    return late;
  }

  /** What it sends on one visit. */
  public byte[] bytes(Random random) {
    return bytes.apply(random);
  }

  public Ending ending() {
    return ending;
  }

  @Override
  public String toString() {
    return (late ? "a stray that waits to be accepted, sends " : "a stray that sends ")
        + description
        + " and "
        + switch (ending) {
          case CLOSE -> "closes";
          case RESET -> "resets";
          case STAY -> "stays";
        };
  }
}
