package io.github.commskit.internal.settings;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import io.github.commskit.internal.evidence.Timeline;
import io.github.commskit.internal.process.RankLog;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.text.StringEscapeUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SecretsTest {
  private static final String SECRET = "Zk3q\"9X/w\\\\7 é&L'm=";

  private final Secrets secrets = new Secrets(List.of(SECRET));

  private byte[] copied(byte[] content) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    secrets.copy(new ByteArrayInputStream(content), out);
    return out.toByteArray();
  }

  private static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  @Test
  void isFoundHoweverItIsEscaped() {
    for (String printed :
        List.of(
            SECRET,
            new Gson().toJson(SECRET).replaceAll("^\"|\"$", ""),
            StringEscapeUtils.escapeJson(SECRET),
            StringEscapeUtils.escapeXml11(SECRET),
            URLEncoder.encode(SECRET, StandardCharsets.UTF_8),
            URLEncoder.encode(SECRET, StandardCharsets.UTF_8).replace("+", "%20"),
            ShellWords.quote(SECRET).replaceAll("^'|'$", ""))) {
      assertThat(secrets.hide("a " + printed + " b")).as(printed).isEqualTo("a <secret> b");
      assertThat(secrets.hide(bytes(printed))).as(printed).isEqualTo(bytes("<secret>"));
    }
  }

  @Test
  void isFoundWhenALimitHasCutIt() {
    assertThat(secrets.hide("a Zk3q\"... b")).isEqualTo("a <secret>... b");
    assertThat(secrets.hide("a Zk3q\"9X/w\nb")).isEqualTo("a <secret>\nb");
    assertThat(secrets.hide("a Zk3q b")).isEqualTo("a Zk3q b");
  }

  @Test
  void twoThatOverlapLeaveNothingOfEither() {
    assertThat(new Secrets(List.of("abcdef12", "ef123456")).hide("abcdef123456!"))
        .isEqualTo("<secret>!");
  }

  @Test
  void isFoundWhereALogCutsALongLine(@TempDir Path directory) throws IOException {
    Path path = directory.resolve("log");
    try (Timeline timeline = new Timeline(directory.resolve("transcript"), secrets);
        RankLog log = new RankLog(0, path, timeline, secrets)) {
      for (int length : List.of((64 << 10) - 3, (48 << 10) - 3)) {
        log.onStdout(bytes("-".repeat(length) + SECRET + "-".repeat(20_000) + "\n"));
      }
    }

    assertThat(path).content(StandardCharsets.UTF_8).matches("(-++<secret>-{20000}\n){2}");
  }

  @Test
  void doesNotHideASanitizersReportFromTheKit(@TempDir Path directory) throws IOException {
    Secrets tool = new Secrets(List.of("AddressSanitizer"));
    try (Timeline timeline = new Timeline(directory.resolve("transcript"), tool);
        RankLog log = new RankLog(0, directory.resolve("log"), timeline, tool)) {
      log.onStdout(bytes("==7==ERROR: AddressSanitizer: heap-buffer-overflow\n"));

      assertThat(log.takeSanitizerReport()).isPresent();
    }
  }

  @Test
  void isFoundAnywhereInALargeFile() throws IOException {
    for (int length : List.of(0, (1 << 20) - (16 << 10) - 3, (1 << 20) - 3)) {
      String before = "-".repeat(length);
      String after = "-".repeat(50_000);

      assertThat(copied(bytes(before + SECRET + after)))
          .isEqualTo(bytes(before + "<secret>" + after));
    }
  }

  @Test
  void aBinaryFileKeepsItsLengthAndItsOtherBytes() throws IOException {
    byte[] core = bytes("\0." + SECRET + "end");
    byte[] expected = bytes("\0." + "*".repeat(bytes(SECRET).length) + "end");
    core[1] = (byte) 0xff;
    expected[1] = (byte) 0xff;

    assertThat(copied(core)).isEqualTo(expected);
  }
}
