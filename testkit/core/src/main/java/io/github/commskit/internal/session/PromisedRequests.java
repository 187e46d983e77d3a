package io.github.commskit.internal.session;

import io.github.commskit.Stack;
import io.github.commskit.wire.protocol.Fields;
import io.github.commskit.wire.protocol.Request;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The requests that a declared capability promises. A program may decline a form of a verb, such as
 * an empty slice or a job of one, but not the verb itself.
 */
public final class PromisedRequests {
  private static final int PLAIN_BYTES = 4096;
  private static final Pattern IPV4 = Pattern.compile("[\\d.]+:\\d+");
  private static final Map<String, String> CAPABILITIES =
      Map.ofEntries(
          Map.entry("root", "bootstrap"),
          Map.entry("join", "bootstrap"),
          Map.entry("allgather", "bootstrap"),
          Map.entry("barrier", "bootstrap"),
          Map.entry("leave", "bootstrap"),
          Map.entry("root address", "address"),
          Map.entry("join address", "address"),
          Map.entry("allgather ranks", "groups"),
          Map.entry("barrier ranks", "groups"),
          Map.entry("send", "messages"),
          Map.entry("recv", "messages"),
          Map.entry("abort", "abort"),
          Map.entry("listen", "transport"),
          Map.entry("connect", "transport"),
          Map.entry("accept", "transport"),
          Map.entry("write", "transport"),
          Map.entry("read", "transport"),
          Map.entry("close", "transport"),
          Map.entry("check", "check"),
          Map.entry("members", "communicators"),
          Map.entry("split", "split"),
          Map.entry("shrink", "shrink"),
          Map.entry("join nonblocking", "nonblocking"),
          Map.entry("status", "async-error"),
          Map.entry("enqueue", "async-error"),
          Map.entry("allreduce", "allreduce"),
          Map.entry("exchange", "peer-data"));

  /** For a stack that has only a part of {@code bootstrap}. */
  private static final Map<String, String> PARTS =
      Map.of("root", "join", "join", "join", "leave", "join", "barrier", "barrier");

  private PromisedRequests() {}

  static String formOf(Request request) {
    Fields fields = request.fields();
    return request.verb()
        + Stream.of("address", "ranks", "nonblocking")
            .filter(fields::has)
            .findFirst()
            .map(key -> " " + key)
            .orElse("");
  }

  /**
   * The capability under which the stack must not answer {@code unsupported} to this request.
   *
   * @param jobSize the size of the scenario's job, which is the plain one
   */
  public static Optional<String> capabilityBehind(Request request, Stack stack, int jobSize) {
    return Stream.of(CAPABILITIES, PARTS)
        .flatMap(table -> Stream.ofNullable(table.get(formOf(request))))
        .filter(stack::declares)
        .findFirst()
        .filter(capability -> isPlain(request.fields(), jobSize));
  }

  private static boolean isPlain(Fields fields, int jobSize) {
    if (fields.has("data")) {
      int bytes = fields.bytes("data").length;
      return isPlain(bytes);
    } else if (fields.has("handle")) {
      // The kit's bad handles are zeros, or a few bytes.
      byte[] handle = fields.bytes("handle");
      return handle.length > 4 && !Arrays.equals(handle, new byte[handle.length]);
    } else if (fields.has("bytes")) {
      return isPlain(fields.integer("bytes"));
    }
    return (!fields.has("size") || (fields.integer("size") == jobSize && jobSize > 1))
        && fields.find("address").map(address -> IPV4.matcher(address).matches()).orElse(true);
  }

  private static boolean isPlain(int bytes) {
    return bytes > 0 && bytes <= PLAIN_BYTES && bytes % Long.BYTES == 0;
  }
}
