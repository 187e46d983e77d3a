package io.github.commskit.internal.settings;

import java.nio.file.Path;
import java.util.List;

/**
 * Which outcomes the build accepts.
 *
 * @param knownFailuresInPom whether more are to be listed in a POM, and not on the command line
 */
public record GateRules(
    List<KnownFailure> knownFailures,
    boolean knownFailuresInPom,
    List<Path> baseline,
    boolean strict) {}
