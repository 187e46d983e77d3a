#include "leaks.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "defects.h"
#include "thread.h"
#include "timer.h"

enum { LEAK_DELAY_MS = 300, CLOSE_DELAY_MS = 1200, MAPPING_BYTES = 4096 };

static bool closes_late;

int leaks_start(bool close_late) {
  closes_late = close_late || defect("late-closes-hide-kept-stray");
  return closes_late || defect("fault-leaks-socket-later") ? timer_start() : 0;
}

static void leak_socket(int family) {
  if (socket(family, SOCK_STREAM | SOCK_CLOEXEC, 0) < 0) perror("socket");
}

static void* wait_forever(void* unused) {
  (void)unused;
  block_forever();
}

static void leak_thread(void) { thread_start_detached(wait_forever, NULL); }

// Neither a descriptor nor a name is left to count.
static void leak_mapping(void) {
  int fd = memfd_create("fixture-buffer", MFD_CLOEXEC);
  if (ftruncate(fd, MAPPING_BYTES) < 0 ||
      mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0) ==
          MAP_FAILED) {
    perror("a shared mapping");
  }
  close(fd);
}

// Neither a descriptor nor a mapping is left to count.
static void leak_file(int number) {
  char name[64];
  snprintf(name, sizeof name, "/fixture-%d-%d", getpid(), number);
  close(shm_open(name, O_CREAT | O_RDWR, 0600));
}

void leak_after_fault(void) {
  static _Atomic int faults;
  int number = ++faults;
  bool second = number % 2 == 0;
  if (defect("fault-leaks-socket")) leak_socket(AF_INET);
  if (defect("fault-leaks-socket-later")) {
    timer_add(LEAK_DELAY_MS, leak_socket, AF_INET);
  }
  if (defect("second-fault-leaks-socket") && second) leak_socket(AF_INET);
  if (defect("second-fault-leaks-thread") && second) leak_thread();
  if (defect("fault-leaks-shared-mapping")) leak_mapping();
  if (defect("fault-leaks-shm-file")) leak_file(number);
}

static void close_now(int fd) { close(fd); }

void delay_close(int fd) {
  int copy = closes_late ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;
  if (copy < 0) return;
  shutdown(copy, SHUT_RDWR);
  timer_add(CLOSE_DELAY_MS, close_now, copy);
}
