package io.github.commskit.internal.process;

import java.util.List;

/**
 * An error that a sanitizer or Valgrind has printed.
 *
 * @param tool such as "LeakSanitizer"
 * @param headline the report's first line, without the process's number
 * @param lines the report from that line on
 */
public record SanitizerReport(String tool, String headline, List<String> lines) {}
