package io.github.commskit.internal.settings;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Takes the values that must not be published out of what ranks print and write. */
public final class Secrets {
  public static final String MARK = "<secret>";

  private static final int PIECE_BYTES = 1 << 20;

  /** More than any one line of a secret takes, escaped. */
  private static final int OVERLAP_BYTES = 16 << 10;

  private final List<Spellings> values;

  /** Logs are searched line by line, so each line of a value counts. */
  public Secrets(List<String> values) {
    this.values =
        values.stream()
            .flatMap(String::lines)
            .map(String::strip)
            .filter(Secrets::canBeFound)
            .distinct()
            .map(Spellings::new)
            .toList();
  }

  /** A short word or number would be found in any text. */
  private static boolean canBeFound(String value) {
    return value.length() >= (value.matches("\\p{L}*|[\\d.]*") ? 6 : 4);
  }

  public static boolean isNameOfOne(String variable) {
    return Harmless.namesASecret(variable);
  }

  public boolean isEmpty() {
    return values.isEmpty();
  }

  public String hide(String text) {
    return Span.replace(text, find(text, true), span -> MARK);
  }

  /** Leaves all other bytes as they are, whatever their encoding. */
  public byte[] hide(byte[] text) {
    return isEmpty() ? text : hide(latin1(text)).getBytes(StandardCharsets.ISO_8859_1);
  }

  /** How many of these bytes can be hidden apart from what follows them, with no secret cut. */
  public int safeLength(byte[] start) {
    int cut = isEmpty() ? start.length : Math.max(0, start.length - OVERLAP_BYTES);
    return find(isEmpty() ? "" : latin1(start), false).stream()
        .filter(span -> span.start() < cut && cut < span.end())
        .mapToInt(Span::end)
        .findFirst()
        .orElse(cut);
  }

  /** Copies a file. In a binary one, such as a core, stars keep all else at its offset. */
  public void copy(InputStream in, OutputStream out) throws IOException {
    byte[] start = in.readNBytes(PIECE_BYTES);
    boolean binary = latin1(start).indexOf(0) >= 0;
    for (byte[] piece = start; piece.length > 0; ) {
      byte[] next = in.readNBytes(PIECE_BYTES);
      int length = next.length == 0 ? piece.length : safeLength(piece);
      String text = latin1(Arrays.copyOf(piece, length));
      out.write(
          Span.replace(text, find(text, true), span -> binary ? "*".repeat(span.length()) : MARK)
              .getBytes(StandardCharsets.ISO_8859_1));
      int rest = piece.length - length;
      piece = Arrays.copyOfRange(piece, length, piece.length + next.length);
      System.arraycopy(next, 0, piece, rest, next.length);
    }
  }

  /**
   * The places of the secrets, in order and apart.
   *
   * @param cutOnes whether to find also the start of one at which a line has been cut
   */
  List<Span> find(String text, boolean cutOnes) {
    List<Span> found = new ArrayList<>();
    values.forEach(value -> value.findIn(text, cutOnes, found));
    return Span.merged(found);
  }

  private static String latin1(byte[] bytes) {
    return new String(bytes, StandardCharsets.ISO_8859_1);
  }

  @Override
  public String toString() {
    return MARK;
  }
}
