#include "input.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "defects.h"
#include "failure.h"
#include "thread.h"

enum { BUFFER_BYTES = 65536 };

static FILE *original, *spoiled;

static bool has_known_verb(const char* line) {
  char verb[32], word[sizeof verb + 2];
  if (sscanf(line, "%*s %31s", verb) != 1) return false;
  snprintf(word, sizeof word, " %s ", verb);
  return strstr(
      " hello quit root join allgather barrier send recv abort leave listen"
      " check connect accept write read close ",
      word);
}

// Makes a key of the first "size=" in the line, also if it ends a longer key.
static void find_size_as_text(char* line) {
  char* found = strstr(line, "size=");
  if (found && found > line) found[-1] = ' ';
}

static void pass_on(char* line) {
  if (defect("unknown-verb-is-ignored") && !has_known_verb(line)) return;
  if (defect("quit-is-ignored") && strstr(line, " quit")) return;
  if (defect("keys-are-found-as-text")) find_size_as_text(line);
  if (defect("lines-are-cut") && strlen(line) > BUFFER_BYTES) {
    strcpy(line + BUFFER_BYTES - 1, "\n");
  }
  fputs(line, spoiled);
  fflush(spoiled);
}

static void* copy_lines(void* unused) {
  char* line = NULL;
  size_t capacity = 0;
  while (getline(&line, &capacity, original) > 0) pass_on(line);
  free(line);
  if (!defect("end-of-input-is-ignored")) fclose(spoiled);
  return unused;
}

int plant_input_defects(void) {
  if (!defect("unknown-verb-is-ignored") && !defect("quit-is-ignored") &&
      !defect("keys-are-found-as-text") && !defect("lines-are-cut") &&
      !defect("end-of-input-is-ignored")) {
    return 0;
  }
  int ends[2];
  if (pipe(ends) < 0 || !(original = fdopen(dup(STDIN_FILENO), "r")) ||
      !(spoiled = fdopen(ends[1], "w")) || dup2(ends[0], STDIN_FILENO) < 0) {
    return fail_errno("redirecting standard input");
  }
  close(ends[0]);
  return thread_start_detached(copy_lines, NULL);
}
