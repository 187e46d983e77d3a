#include "timer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "failure.h"
#include "limit.h"
#include "thread.h"

struct entry {
  struct limit due;
  void (*action)(int);
  int argument;
};

static int queue[2];  // a pipe of entries

static void* run(void* unused) {
  struct entry entry;
  while (read(queue[0], &entry, sizeof entry) == sizeof entry) {
    struct pollfd none[1];
    limit_poll(entry.due, none, 0);
    entry.action(entry.argument);
  }
  return unused;
}

int timer_start(void) {
  if (pipe2(queue, O_CLOEXEC) < 0) return fail_errno("pipe");
  return thread_start_detached(run, NULL);
}

void timer_add(int delay_ms, void (*action)(int), int argument) {
  struct entry entry = {limit_in(delay_ms, NO_CANCEL), action, argument};
  if (write(queue[1], &entry, sizeof entry) != sizeof entry) abort();
}
