package io.github.commskit.internal.slot;

import io.github.commskit.internal.session.DeclaredStack;
import java.util.Map;

/**
 * What all ranks of one job are started with.
 *
 * @param variables what the scenario's needs put into their environment, unless it is set
 */
public record RankSetup(
    String scenario,
    RankProgram program,
    DeclaredStack stack,
    int ranksPerHost,
    Map<String, String> variables) {}
