package io.github.commskit.internal.container;

import com.github.dockerjava.api.model.Bind;
import com.github.dockerjava.api.model.HostConfig;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * How a container is made.
 *
 * @param image empty for an image with nothing in it
 * @param host further settings, such as capabilities and the PID namespace
 */
public record ContainerPlan(
    String hostName,
    Optional<String> image,
    List<String> command,
    Map<String, String> environment,
    String user,
    List<Bind> binds,
    Consumer<HostConfig> host) {}
