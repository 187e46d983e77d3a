#include "limit.h"

#include <errno.h>
#include <limits.h>
#include <time.h>

#include "failure.h"

static int64_t now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

struct limit limit_in(int timeout_ms, int cancel_fd) {
  return (struct limit){timeout_ms < 0 ? INT64_MAX : now_ms() + timeout_ms,
                        cancel_fd};
}

struct limit limit_without_deadline(struct limit limit) {
  return limit_in(NO_TIMEOUT, limit.cancel_fd);
}

bool limit_passed(struct limit limit) { return now_ms() >= limit.deadline_ms; }

int limit_poll(struct limit limit, struct pollfd* fds, int count) {
  fds[count] = (struct pollfd){.fd = limit.cancel_fd, .events = POLLIN};
  for (;;) {
    int64_t left = limit.deadline_ms - now_ms();
    int ready = poll(fds, count + 1, left > INT_MAX ? -1 : left < 0 ? 0 : left);
    if (ready < 0 && errno == EINTR) continue;
    if (ready < 0) return fail_errno("poll");
    errno = 0;  // callers retry on some values
    return fds[count].revents ? fail("aborted") : ready > 0;
  }
}

int limit_await(struct limit limit, int fd, short events, const char* what) {
  struct pollfd fds[2] = {{.fd = fd, .events = events}};
  int ready = limit_poll(limit, fds, 1);
  if (ready == 0) return fail("timed out waiting for %s", what);
  return ready < 0 ? -1 : 0;
}

int limit_pause(struct limit limit, int pause_ms, const char* what) {
  if (limit_passed(limit)) return fail("timed out waiting for %s", what);
  struct pollfd fds[1];
  return limit_poll(limit_in(pause_ms, limit.cancel_fd), fds, 0);
}
