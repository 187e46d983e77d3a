package io.github.commskit.rank;

import io.github.commskit.wire.protocol.Answer;
import io.github.commskit.wire.protocol.LineReader;
import io.github.commskit.wire.protocol.MalformedLineException;
import io.github.commskit.wire.protocol.Request;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;

/**
 * Speaks the rank protocol for a stack.
 *
 * <pre>{@code
 * public static void main(String[] args) {
 *   RankProgram.run(environment -> RankStack.named("mine").withBootstrap(new MyBootstrap()));
 * }
 * }</pre>
 */
public final class RankProgram {
  private RankProgram() {}

  /**
   * Serves the standard streams, then ends the process. {@code System.out} goes to standard error
   * from here on, so that a log line cannot appear inside an answer.
   */
  public static void run(StackFactory factory) {
    System.setOut(System.err);
    int status = 0;
    try {
      serve(factory, System.getenv(), System.in, new FileOutputStream(FileDescriptor.out));
    } catch (IOException e) {
      System.err.println("cannot read the kit's requests: " + e.getMessage());
      status = 1;
    }
    System.exit(status);
  }

  /** Serves the given streams, and returns after {@code quit} or at the end of the input. */
  public static void serve(
      StackFactory factory, Map<String, String> environment, InputStream in, OutputStream out)
      throws IOException {
    StackThread stack = new StackThread(new Dispatcher(factory, environment), out);
    LineReader lines = new LineReader(in);
    stack.start();
    try {
      boolean more = true;
      while (more) {
        more = passOnNextLine(lines, stack);
      }
    } finally {
      stack.finish();
    }
  }

  private static boolean passOnNextLine(LineReader lines, StackThread stack) throws IOException {
    byte[] line = {};
    try {
      Optional<byte[]> next = lines.next();
      if (next.isEmpty()) {
        return false;
      }
      line = next.get();
      if (line.length > 0) {
        Request request = Request.parse(line);
        if (request.verb().equals("quit")) {
          return false;
        }
        stack.submit(request);
      }
    } catch (MalformedLineException e) {
      OptionalLong number = Request.numberOf(line);
      if (number.isPresent()) {
        stack.answer(Answer.error(number.getAsLong(), Dispatcher.describe(e)));
      } else {
        System.err.println("ignored a line that is no request: " + e.getMessage());
      }
    }
    return true;
  }
}
