package io.github.commskit.internal.node;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * How a program is started.
 *
 * @param extraDescriptors how many descriptors it inherits beyond its three streams
 */
public record Launch(
    List<String> command, Map<String, String> environment, Path directory, int extraDescriptors) {}
