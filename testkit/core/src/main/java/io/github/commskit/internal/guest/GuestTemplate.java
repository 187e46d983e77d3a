package io.github.commskit.internal.guest;

import io.github.commskit.internal.container.ContainerNode;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * What all guests of a run have in common.
 *
 * @param files what the guests see of the host
 * @param image a container of {@code comms.image}, whose files the ranks are to see
 */
record GuestTemplate(PreparedGuest guest, List<Path> files, Optional<ContainerNode> image) {}
