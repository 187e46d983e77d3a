package io.github.commskit.internal.session;

import io.github.commskit.internal.runtime.Node;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * How one rank process is started, and where its doings are recorded.
 *
 * @param who how messages name it, such as "rank 2"
 */
public record Launch(
    String who,
    Node node,
    List<String> command,
    Map<String, String> environment,
    Path directory,
    EvidenceFile log,
    EvidenceFile transcript) {}
