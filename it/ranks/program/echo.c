// A plain program for two ranks that is healthy only because it has no signal
// handler: it takes EINTR and a short blocking write for errors. With an
// argument it installs one.
#include <netdb.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MESSAGE_BYTES = 48 };

static void require(int condition, const char* call) {
  if (condition) return;
  perror(call);
  exit(1);
}

static void on_signal(int number) { (void)number; }

static int meet(int first) {
  struct addrinfo *at, hints = {.ai_socktype = SOCK_STREAM};
  require(
      !getaddrinfo(getenv("MASTER_ADDR"), getenv("MASTER_PORT"), &hints, &at),
      "getaddrinfo");
  for (;; usleep(50000)) {
    int fd = socket(at->ai_family, SOCK_STREAM, 0);
    if (first) {
      require(!bind(fd, at->ai_addr, at->ai_addrlen) && !listen(fd, 1),
              "listen");
      return accept(fd, NULL, NULL);
    }
    if (!connect(fd, at->ai_addr, at->ai_addrlen)) return fd;
    close(fd);
  }
}

int main(int count, char** words) {
  (void)words;
  if (count > 1)
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
  char message[MESSAGE_BYTES] = {0};
  int first = atoi(getenv("RANK")) == 0, peer = meet(first);
  require(peer >= 0, "accept");
  for (int turn = 0; turn < 2; turn++) {
    if (turn == first) {
      require(write(peer, message, sizeof message) == sizeof message, "write");
      continue;
    }
    for (ssize_t got = 0, more; got < MESSAGE_BYTES; got += more) {
      more = read(peer, message + got, MESSAGE_BYTES - got);
      require(more > 0, "read");
    }
  }
  return 0;
}
