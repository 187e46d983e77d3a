// The reason for the last failure on this thread.
#ifndef FIXTURE_FAILURE_H_
#define FIXTURE_FAILURE_H_

#include <stddef.h>

// Both record a reason and return -1. The second appends errno's text.
int fail(const char* format, ...) __attribute__((format(printf, 1, 2)));
int fail_errno(const char* what);

const char* failure(void);

// Writes the reason to the log, for a thread that has no caller to tell.
void log_failure(const char* who);

// Zeroed memory; ends the process if there is none.
void* allocate(size_t size);

#endif  // FIXTURE_FAILURE_H_
