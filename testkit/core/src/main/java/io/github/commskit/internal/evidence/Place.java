package io.github.commskit.internal.evidence;

import java.util.List;

/**
 * Where a failure lies.
 *
 * @param key tells places apart. It holds no line number and nothing that changes from run to run
 * @param code such as "accepted in accept_peer (gate.c:40) < serve (root.c:12)"; empty if the
 *     stack's code is not known, and the key stands for the request or the check that failed
 * @param sources the source lines of that code, the innermost first
 * @param detail tells apart the places of one key in stripped code, also after a rebuild that moves
 *     other functions; else empty
 */
public record Place(String key, String code, List<SourceLine> sources, String detail) {
  public Place(String key, String code, List<SourceLine> sources) {
    this(key, code, sources, "");
  }

  /** A line of a source file, whose path is as the compiler was given it. */
  public record SourceLine(String file, int line) {}

  public static Place withoutCode(String key) {
    return new Place(key, "", List.of());
  }
}
