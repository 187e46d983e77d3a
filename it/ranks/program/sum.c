// A plain program: rank 0 sums what the others send, round after round. It is
// healthy unless its arguments name a defect, as DEFECT or DEFECT:SCENARIO.
#define _GNU_SOURCE
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_CALLERS = 256, ROUNDS = 60, MAGIC = 0x73756d21 };

static char** arguments;

static bool defect(const char* name) {
  const char* scenario = getenv("COMMS_SCENARIO");
  size_t length = strlen(name);
  for (char** word = arguments; *word; word++) {
    if (strncmp(*word, name, length) != 0) continue;
    const char* rest = *word + length;
    if (!*rest || (scenario && !strcmp(rest + 1, scenario))) return true;
  }
  return false;
}

static void fail(const char* what) {
  perror(what);
  exit(1);
}

static void lose_peer(void) {
  while (defect("waits-for-dead-peer")) sleep(1);
  while (defect("waits-for-dead-rank-0") && atoi(getenv("RANK")) > 0) sleep(1);
  if (defect("dead-peer-is-success")) exit(0);
  if (defect("crashes-on-dead-peer")) *(volatile int*)NULL = 0;
  fputs("a peer has gone\n", stderr);
  abort();
}

static void send_all(int fd, const void* data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t sent = send(fd, (char*)data + done, size - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) lose_peer();
    if (sent > 0) done += sent;
  }
}

static void receive_all(int fd, void* data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t got = recv(fd, (char*)data + done, size - done, 0);
    if (got < 0 && errno == EINTR && !defect("interrupted-read-fails")) {
      continue;
    }
    if (got < 0 && errno == EAGAIN && defect("crashes-on-late-peer"))
      *(volatile int*)NULL = 0;
    if (got < 0 && (errno == EINTR || errno == EAGAIN)) fail("recv");
    if (got <= 0) lose_peer();
    done = defect("short-read-is-taken-for-whole") ? size : done + got;
  }
}

static int open_socket(struct addrinfo** address) {
  struct addrinfo hints = {.ai_socktype = SOCK_STREAM,
                           .ai_family = defect("ipv4-only") ? AF_INET : 0};
  if (getaddrinfo(getenv("MASTER_ADDR"), getenv("MASTER_PORT"), &hints,
                  address)) {
    fputs("MASTER_ADDR is no address\n", stderr);
    exit(1);
  }
  int on = 1, fd = socket((*address)->ai_family, SOCK_STREAM, 0);
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  return fd;
}

static int connect_to_first(void) {
  for (;;) {
    struct addrinfo* address;
    int fd = open_socket(&address), magic = MAGIC;
    int result = connect(fd, address->ai_addr, address->ai_addrlen);
    freeaddrinfo(address);
    if (result == 0) {
      send_all(fd, &magic, sizeof magic);
      return fd;
    }
    if (errno != ECONNREFUSED || defect("refusal-not-retried")) fail("connect");
    close(fd);
    usleep(20000);
  }
}

static void reject(int fd) {
  if (defect("stray-is-fatal")) abort();
  close(fd);
}

// Reads from all callers at once, so that a silent one holds up nobody.
static void accept_peers(int* peers, int count) {
  struct addrinfo* address;
  struct pollfd fds[MOST_CALLERS] = {{open_socket(&address), POLLIN, 0}};
  int magic[MOST_CALLERS], filled[MOST_CALLERS] = {0}, used = 1;
  if (bind(fds[0].fd, address->ai_addr, address->ai_addrlen) < 0 ||
      listen(fds[0].fd, SOMAXCONN) < 0) {
    fail("listen");
  }
  freeaddrinfo(address);
  while (count > 0) {
    if (poll(fds, used, -1) < 0) continue;
    if (fds[0].revents && used < MOST_CALLERS) {
      fds[used] = (struct pollfd){accept(fds[0].fd, NULL, NULL), POLLIN, 0};
      fds[used++].revents = defect("silent-stray-blocks");
    }
    for (int i = 1; i < used; i++) {
      if (!fds[i].revents) continue;
      ssize_t got = recv(fds[i].fd, (char*)&magic[i] + filled[i],
                         sizeof(int) - filled[i], 0);
      if (got > 0 && (filled[i] += got) < (int)sizeof(int)) continue;
      if (got > 0 && magic[i] == MAGIC) {
        peers[--count] = fds[i].fd;
      } else {
        reject(fds[i].fd);
      }
      fds[i].fd = -1;
    }
  }
  close(fds[0].fd);
}

static long sum_round(int rank, int size, const int* peers, long own) {
  long sum = own;
  for (int i = 0; rank == 0 && i < size - 1; i++) {
    long part = -1;
    receive_all(peers[i], &part, sizeof part);
    sum += part;
  }
  for (int i = 0; i < (rank == 0 ? size - 1 : 1); i++) {
    send_all(peers[i], &sum, sizeof sum);
  }
  if (rank > 0) receive_all(peers[0], &sum, sizeof sum);
  return sum;
}

static void on_signal(int number) { (void)number; }

int main(int count, char** words) {
  // Without a handler, a kernel would interrupt none of its calls.
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
  arguments = words + (count > 0);
  int rank = atoi(getenv("RANK")), size = atoi(getenv("WORLD_SIZE"));
  int peers[MOST_CALLERS];
  if (rank == 0) {
    accept_peers(peers, size - 1);
  } else {
    peers[0] = connect_to_first();
  }
  for (long round = 0; round < ROUNDS; round++) {
    if (round == 1 && rank > 0 && defect("timeout-below-a-resend")) {
      struct timeval limit = {.tv_usec = 100000};
      setsockopt(peers[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    }
    if (round == 1 && defect("crashes-on-late-peer")) {
      struct timeval limit = {.tv_sec = 1};
      setsockopt(peers[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    }
    if (sum_round(rank, size, peers, round) != round * size) {
      fputs("the sum is wrong\n", stderr);
      return 2;
    }
  }
  printf("rank %d of %d is done\n", rank, size);
  while (rank == 1 && defect("one-rank-never-ends")) sleep(1);
  return rank == 2 && defect("one-rank-fails") ? 3 : 0;
}
