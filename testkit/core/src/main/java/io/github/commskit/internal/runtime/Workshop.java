package io.github.commskit.internal.runtime;

import io.github.commskit.internal.settings.Settings;
import java.util.function.Consumer;

/**
 * What every runtime is built from.
 *
 * @param progress takes a line for the user about a step that is slow
 */
public record Workshop(
    Settings settings, RunDirectory directory, JavaPrograms programs, Consumer<String> progress) {}
