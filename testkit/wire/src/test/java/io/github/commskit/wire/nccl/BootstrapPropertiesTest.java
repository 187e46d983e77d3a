package io.github.commskit.wire.nccl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.commskit.wire.Arbitrary;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BootstrapPropertiesTest {
  private static final int ROUNDS = 300;

  private final Arbitrary any = new Arbitrary(1);

  private interface Decoder<T> {
    T decode(byte[] bytes) throws WireFormatException;
  }

  /** Values survive, and damaged bytes give the typed exception or a value that survives too. */
  private <T> void check(Supplier<T> values, Function<T, byte[]> encoder, Decoder<T> decoder)
      throws IOException {
    int refused = 0;
    for (int round = 0; round < ROUNDS; round++) {
      T value = values.get();
      byte[] bytes = encoder.apply(value);
      assertThat(decoder.decode(bytes)).isEqualTo(value);
      T other;
      try {
        other = decoder.decode(any.damaged(bytes));
      } catch (WireFormatException e) {
        refused++;
        continue;
      }
      assertThat(decoder.decode(encoder.apply(other))).isEqualTo(other);
    }
    assertThat(refused).isBetween(1, ROUNDS - 1);
  }

  @Test
  void idsAndHandles() throws IOException {
    check(() -> new UniqueId(any.number(), any.address()), UniqueId::encode, UniqueId::decode);
    check(
        () -> new TransportHandle(any.address(), any.number()),
        TransportHandle::encode,
        TransportHandle::decode);
  }

  @ParameterizedTest
  @ValueSource(strings = {"mscclpp", "nccl-2.22.3", "nccl-2.23.4", "nccl-2.32.3"})
  void rendezvousAndMessages(String wire) throws IOException {
    WireProfile profile = WireProfile.parse(wire).orElseThrow();
    check(
        () -> new CheckIn(any.integer(), any.integer(), any.address(), any.address()),
        checkIn -> checkIn.encode(profile),
        bytes -> CheckIn.decode(profile, bytes));
    check(
        () -> new RootAnswer(any.address()),
        answer -> answer.encode(profile),
        bytes -> RootAnswer.decode(profile, bytes));
    check(
        () -> new MessageHeader(any.integer(), any.integer()),
        header -> header.encode(profile),
        bytes -> MessageHeader.decode(profile, bytes));
  }

  @ParameterizedTest
  @ValueSource(strings = {"nccl-2.23.4", "nccl-2.24.3", "nccl-2.26.2"})
  void rankRecords(String wire) throws IOException {
    WireProfile profile = WireProfile.parse(wire).orElseThrow();
    int slice = profile.firstExchangeBytes();
    check(
        () -> new RankRecord(any.address(), any.address(), monitor(profile)),
        record -> record.encode(profile),
        // As rank 1 of an allGather, which gives whole slices only.
        bytes ->
            RankRecord.decode(
                profile, Frames.concat(any.bytes(slice), Arrays.copyOf(bytes, slice)), 1));
  }

  private Optional<RankRecord.Monitor> monitor(WireProfile profile) {
    if (profile.versionCode() < 22400 || any.flag()) {
      return Optional.empty();
    }
    return Optional.of(
        new RankRecord.Monitor(
            any.address(),
            any.integer(),
            any.integer(),
            any.integer(),
            profile.hasRas() ? any.number() : 0,
            profile.hasRas() ? any.number() : 0));
  }

  @Test
  void aCookieIsReadInEachOfItsSpellings() {
    for (int round = 0; round < ROUNDS; round++) {
      long cookie = any.number();
      for (String text :
          List.of(
              Long.toString(cookie),
              " +" + Long.toUnsignedString(cookie),
              "0x" + Long.toHexString(cookie),
              "0" + Long.toOctalString(cookie))) {
        assertThat(SocketMagic.parse(text)).as(text).hasValue(cookie);
        assertThat(SocketMagic.parse(text + "g")).as(text).isEmpty();
      }
    }
  }

  @Test
  void aRecordBeyondTheEndIsRefused() {
    assertThatThrownBy(() -> RankRecord.decode(WireProfile.MSCCLPP, new byte[5], 0))
        .isInstanceOf(WireFormatException.class)
        .hasMessage("5 bytes hold no record of rank 0");
  }
}
