#include "limit.h"

#include <errno.h>
#include <limits.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <time.h>
#include <unistd.h>

#include "defects.h"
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

// Unlike poll, epoll_wait is not restarted after a stop.
static int poll_through_epoll(struct pollfd* fds, int count, int timeout_ms) {
  int epoll = epoll_create1(EPOLL_CLOEXEC);
  struct epoll_event event;
  for (int i = 0; i < count; i++) {
    event = (struct epoll_event){.events = fds[i].events};
    epoll_ctl(epoll, EPOLL_CTL_ADD, fds[i].fd, &event);
  }
  int ready = epoll_wait(epoll, &event, 1, timeout_ms);
  close(epoll);
  return ready < 0 ? fail_errno("epoll_wait") : poll(fds, count, 0);
}

static _Thread_local int interruptions;

int limit_interruptions(void) { return interruptions; }

int limit_poll(struct limit limit, struct pollfd* fds, int count) {
  fds[count] = (struct pollfd){.fd = limit.cancel_fd, .events = POLLIN};
  for (;;) {
    int64_t left = limit.deadline_ms - now_ms();
    int wait_ms = left > INT_MAX ? -1 : left < 0 ? 0 : left;
    for (int i = 0; defect("high-descriptors-are-not-watched") && i < count;
         i++) {
      if (fds[i].fd >= FD_SETSIZE) fds[i].fd = -1;
    }
    if (defect("interrupted-wait-fails") &&
        poll_through_epoll(fds, count + 1, wait_ms) < 0)
      return -1;
    bool spins = defect("waits-spin");
    int ready = poll(fds, count + 1,
                     spins || defect("interrupted-wait-fails") ? 0 : wait_ms);
    if (spins && ready == 0 && left > 0) continue;
    if (ready < 0 && errno == EINTR) {
      interruptions++;
      continue;
    }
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
