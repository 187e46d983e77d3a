#include "failure.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local char reason[512];

int fail(const char* format, ...) {
  int saved = errno;
  char text[sizeof reason];  // an argument may be the old reason
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  strcpy(reason, text);
  errno = saved;
  return -1;
}

int fail_errno(const char* what) { return fail("%s: %m", what); }

const char* failure(void) { return reason; }

void log_failure(const char* who) { fprintf(stderr, "%s: %s\n", who, reason); }

void* allocate(size_t size) {
  void* memory = calloc(1, size > 0 ? size : 1);
  if (!memory) {
    fprintf(stderr, "no memory for %zu bytes\n", size);
    abort();
  }
  return memory;
}
