package io.github.commskit.internal.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SanitizerScannerTest {
  private static Optional<SanitizerReport> scan(String text) {
    SanitizerScanner scanner = new SanitizerScanner();
    text.lines().forEach(scanner::take);
    return scanner.report();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "==12==ERROR: AddressSanitizer: heap-use-after-free on address 0x60 at pc"
            + " 0x1|AddressSanitizer|heap-use-after-free",
        "==12==ERROR: LeakSanitizer: detected memory leaks|LeakSanitizer|detected memory leaks",
        "WARNING: ThreadSanitizer: data race (pid=12)|ThreadSanitizer|data race",
        "ring.c:7:3: runtime error: signed integer overflow|UndefinedBehaviorSanitizer|ring.c:7:3:"
            + " runtime error: signed integer overflow",
        "==12== Invalid write of size 4|Valgrind|Invalid write of size 4",
        "==12==    definitely lost: 40 bytes in 1 blocks|Valgrind|definitely lost: 40 bytes in 1"
            + " blocks"
      })
  void findsEachToolsReport(String line, String tool, String headline) {
    assertThat(scan("noise\n" + line).orElseThrow())
        .extracting(SanitizerReport::tool, SanitizerReport::headline)
        .containsExactly(tool, headline);
  }

  @Test
  void takesNoCleanRunAndNoOtherProgramsWordsForAReport() {
    assertThat(
            scan(
                """
                ==12== Memcheck, a memory error detector
                ==12==    definitely lost: 0 bytes in 0 blocks
                ==12== ERROR SUMMARY: 0 errors from 0 contexts
                panic: runtime error: index out of range
                built with AddressSanitizer: yes
                ==12==WARNING: AddressSanitizer failed to allocate 0x10 bytes
                """))
        .isEmpty();
  }

  @Test
  void aReportEndsAtItsSummary() {
    assertThat(
            scan("==1==ERROR: LeakSanitizer: x\n"
                    + "    #0 0x1 in f a.c:1\n"
                    + "SUMMARY: AddressSanitizer: y\n"
                    + "later")
                .orElseThrow()
                .lines())
        .hasSize(3);
  }
}
