// An echo server that stays up, or with the argument `client` one of its
// clients. Any other argument names a defect.
#define _GNU_SOURCE
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { ROUNDS = 40, LAST = 'z' };

static const char* argument = "";

static bool defect(const char* name) { return !strcmp(argument, name); }

static void require(bool condition, const char* call) {
  if (condition) return;
  perror(call);
  exit(1);
}

static void* serve(void* connection) {
  static _Atomic int losses;
  int fd = (int)(long)connection, served = 0;
  char letter = 0;
  while (recv(fd, &letter, 1, 0) == 1 &&
         send(fd, &letter, 1, MSG_NOSIGNAL) == 1) {
    served += letter == 'a';
  }
  bool lost = served > 0 && letter == 'a';
  if (lost && defect("killed-client-ends-server")) exit(0);
  if (lost && defect("killed-clients-leak-closed-then-reset")) {
    // A write to a peer that has gone brings a reset.
    if (++losses > 1) send(fd, &letter, 1, MSG_NOSIGNAL);
    return NULL;
  }
  if (!(lost && defect("every-second-killed-client-leaks") &&
        ++losses % 2 == 0))
    close(fd);
  return NULL;
}

static void accept_clients(int listener) {
  for (;;) {
    pthread_t thread;
    long fd = accept(listener, NULL, NULL);
    if (fd < 0 && defect("failed-accept-crashes")) *(volatile int*)NULL = 0;
    if (fd >= 0 && !pthread_create(&thread, NULL, serve, (void*)fd))
      pthread_detach(thread);
  }
}

static void talk(int fd) {
  for (int round = 1; round <= ROUNDS; round++) {
    char letter = round == ROUNDS ? LAST : 'a';
    require(send(fd, &letter, 1, MSG_NOSIGNAL) == 1, "send");
    require(recv(fd, &letter, 1, 0) == 1, "recv");
  }
}

int main(int count, char** words) {
  if (count > 1) argument = words[1];
  if (defect("ignores-sigterm")) signal(SIGTERM, SIG_IGN);
  struct addrinfo *at, hints = {.ai_socktype = SOCK_STREAM};
  require(
      !getaddrinfo(getenv("MASTER_ADDR"), getenv("MASTER_PORT"), &hints, &at),
      "getaddrinfo");
  int fd = socket(at->ai_family, SOCK_STREAM, 0);
  if (strcmp(argument, "client") == 0) {
    require(!connect(fd, at->ai_addr, at->ai_addrlen), "connect");
    talk(fd);
  } else {
    require(!bind(fd, at->ai_addr, at->ai_addrlen) && !listen(fd, SOMAXCONN),
            "listen");
    accept_clients(fd);
  }
  return 0;
}
