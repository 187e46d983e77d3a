package io.github.commskit.wire.nccl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonObject;
import io.github.commskit.wire.Vectors;
import io.github.commskit.wire.protocol.Hex;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BootstrapCodecTest {
  @ParameterizedTest
  @ValueSource(strings = {"2.22.3.1", "2.26.2.1", "2.27.3.1", "2.30.7.1", "2.32.3.1"})
  void matchesARendezvousAtARealRoot(String version) throws IOException {
    JsonObject vector = Vectors.load("nccl-" + version + "-rendezvous");
    WireProfile profile = WireProfile.parse("nccl-" + version).orElseThrow();
    UniqueId id = UniqueId.decode(Vectors.bytes(vector, "uniqueIdHex"));
    assertThat(profile.versionCode()).isEqualTo(vector.get("versionCode").getAsInt());
    assertThat(id.root()).isEqualTo(Vectors.loopback(vector, "rootPort"));
    // Past 40 bytes, 2.22.3 leaves what its caller had there.
    assertThat(id.encode()).startsWith(Arrays.copyOf(Vectors.bytes(vector, "uniqueIdHex"), 40));

    assertThat(Vectors.objects(vector, "exchanges")).hasSize(8);
    for (JsonObject exchange : Vectors.objects(vector, "exchanges")) {
      byte[] body;
      if (exchange.has("answerPort")) {
        CheckIn checkIn =
            new CheckIn(
                exchange.get("rank").getAsInt(),
                4,
                Vectors.loopback(exchange, "answerPort"),
                Vectors.loopback(exchange, "ringPort"));
        body = checkIn.encode(profile);
        assertThat(CheckIn.decode(profile, body)).isEqualTo(checkIn);
      } else {
        RootAnswer answer = new RootAnswer(Vectors.loopback(exchange, "nextRingPort"));
        body = answer.encode(profile);
        assertThat(RootAnswer.decode(profile, body)).isEqualTo(answer);
      }
      assertThat(Frames.concat(id.hello().encode(), Frames.frame(body)))
          .isEqualTo(Vectors.bytes(exchange, "hex"));
    }
    UniqueId fixed =
        UniqueId.decode(
            Vectors.bytes(Vectors.objects(vector, "commIdCases").get(0), "uniqueIdHex"));
    assertThat(fixed.cookie()).isEqualTo(profile.fixedAddressCookie());
  }

  @Test
  void rcclHasASecondHandleAndEqualsNoNcclVersion() {
    WireProfile rccl = WireProfile.parse("rccl").orElseThrow();

    assertThat(rccl.checkInBytes()).isEqualTo(304);
    assertThat(rccl.answerBytes()).isEqualTo(256);
    assertThat(rccl)
        .hasToString("rccl")
        .isNotEqualTo(WireProfile.ofVersionCode(rccl.versionCode()).orElseThrow());
  }

  @Test
  void findsAHandleByItsCookieOnlyBehindAnAddress() {
    TransportHandle handle =
        new TransportHandle(
            new InetSocketAddress(InetAddress.getLoopbackAddress(), 7), SocketMagic.BUILT_IN);
    byte[] noAddress = handle.encode();
    noAddress[0] = 0;

    assertThat(TransportHandle.find(handle.encode(), SocketMagic.BUILT_IN)).contains(handle);
    assertThat(
            TransportHandle.find(Frames.concat(new byte[8], handle.encode()), SocketMagic.BUILT_IN))
        .contains(handle);
    assertThat(TransportHandle.find(handle.encode(), 1)).isEmpty();
    assertThat(TransportHandle.find(noAddress, SocketMagic.BUILT_IN)).isEmpty();
    assertThat(TransportHandle.find(new byte[4], 0)).isEmpty();
  }

  @Test
  void splitsFramesAndRefusesOneThatIsCutShort() throws IOException {
    byte[] frames = Frames.join(List.of(new byte[] {1, 2}, new byte[0]));

    assertThat(Frames.split(frames)).containsExactly(new byte[] {1, 2}, new byte[0]);
    for (int length : new int[] {3, 5, 9}) {
      assertThatThrownBy(() -> Frames.split(Arrays.copyOf(frames, length)))
          .hasMessageContaining("cut short");
    }
  }

  @Test
  void readsTheCookieVariableAsRealLibrariesDo() throws IOException {
    List<JsonObject> cases =
        Vectors.objects(Vectors.load("nccl-socket-magic-env"), "cases").stream()
            .filter(each -> each.get("version").getAsString().startsWith("2.3"))
            .toList();
    assertThat(cases).hasSizeGreaterThan(30);
    for (JsonObject each : cases) {
      String value = each.get("value").isJsonNull() ? null : each.get("value").getAsString();
      byte[] real = Vectors.bytes(each, "netSocketHandleFirst48Hex");
      InetSocketAddress address = TransportHandle.decode(real).address();
      assertThat(new TransportHandle(address, SocketMagic.effective(value)).encode())
          .as("`%s`", value)
          .startsWith(real);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "mscclpp, 64, 28, 28, false", "nccl-2.16.2, 64, 28, 28, false",
        "nccl-2.23.4, 172, 128, 64, false",
    "nccl-2.25, 172, 128, 104, false", "nccl-2.28.3-1, 172, 128, 120, false",
        "nccl-2.28.7, 172, 128, 120, true",
    "nccl-2.29.2, 176, 128, 120, true"
  })
  void knowsEachFamily(String wire, int checkIn, int answer, int firstExchange, boolean bothWays) {
    WireProfile profile = WireProfile.parse(wire).orElseThrow();
    assertThat(List.of(profile.checkInBytes(), profile.answerBytes(), profile.firstExchangeBytes()))
        .containsExactly(checkIn, answer, firstExchange);
    assertThat(profile.gathersBothWays()).isEqualTo(bothWays);
    assertThat(WireProfile.parse(profile.name())).contains(profile);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "nccl",
        "nccl-2.",
        "nccl-2.15.5",
        "nccl-2.33.1",
        "nccl-3.0.0",
        "rccl-2.26.2",
        "nccl-2.28",
        "nccl-2.28.5",
        "nccl-2.26.x",
        "nccl-2.26.200"
      })
  void neverGuessesAProfile(String wire) {
    assertThat(WireProfile.parse(wire)).isEmpty();
  }

  @Test
  void addressesSurviveBytesAndText() throws IOException {
    Random random = new Random(1);
    for (int i = 0; i < 500; i++) {
      byte[] ip = new byte[random.nextBoolean() ? 4 : 16];
      random.nextBytes(ip);
      InetSocketAddress address =
          new InetSocketAddress(InetAddress.getByAddress(ip), 1 + random.nextInt(65535));
      assertThat(Addresses.decode(Addresses.encode(address), 0)).isEqualTo(address);
      InetSocketAddress parsed = Addresses.parse(Addresses.format(address));
      assertThat(new InetSocketAddress(parsed.getHostString(), parsed.getPort()))
          .isEqualTo(address);
    }
  }

  @Test
  void laysOutIpv6AsTheKernelDoes() {
    assertThat(Hex.encode(Addresses.encode(new InetSocketAddress("::1", 0x1234))))
        .isEqualTo("0a00" + "1234" + "00000000" + "00".repeat(15) + "01" + "00000000");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[::1",
        ":5",
        "",
        "host",
        "host:",
        "host:99999",
        "host:abc",
        "host:+1",
        "::1:5",
        "[]:5",
        "[::1]"
      })
  void refusesBadAddresses(String text) {
    assertThatThrownBy(() -> Addresses.parse(text))
        .isInstanceOf(WireFormatException.class)
        .hasMessageStartingWith("`" + text + "` is not an address: ");
  }

  @Test
  void refusesShortAndEmptyBytes() {
    assertThatThrownBy(() -> UniqueId.decode(new byte[8]))
        .hasMessage("a job's id has 128 bytes, not 8");
    assertThatThrownBy(() -> TransportHandle.decode(new byte[4])).hasMessageContaining("not 4");
    assertThatThrownBy(() -> TransportHandle.decode(new byte[128]))
        .hasMessageContaining("family 0");
    assertThatThrownBy(() -> MessageHeader.decode(WireProfile.MSCCLPP, new byte[16]))
        .hasMessageContaining("wrong length");
  }
}
