// A plain program for two ranks: rank 1 sends messages to rank 0.
#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "link.h"

enum { MESSAGES = 60, BYTES = 100, NO_TIMEOUT = -1, PATIENCE_MS = 5000 };

static struct link listener, peer;

static void require(bool condition, const char* what) {
  if (condition) return;
  perror(what);
  exit(1);
}

static void receive_all(struct sockaddr_in address) {
  char data[BYTES];
  require(!link_listen(&listener, &address), "listen");
  while (link_accept(&peer, &listener, NO_TIMEOUT)) {
    require(errno == EPROTO, "accept");
    link_close(&peer);
  }
  for (int i = 0; i < MESSAGES; i++) {
    // A sender that gives up behind a cut link cannot say so.
    require(link_receive(&peer, data, BYTES, PATIENCE_MS) == BYTES, "receive");
  }
}

static void send_all(struct sockaddr_in address) {
  require(!link_connect(&peer, address, NO_TIMEOUT), "connect");
  for (int i = 0; i < MESSAGES; i++) {
    require(!link_send(&peer, BYTES, NO_TIMEOUT), "send");
  }
}

int main(int count, char** words) {
  planted = words + (count > 0);
  struct sockaddr_in address = {.sin_family = AF_INET,
                                .sin_port = htons(atoi(getenv("MASTER_PORT")))};
  inet_pton(AF_INET, getenv("MASTER_ADDR"), &address.sin_addr);
  (atoi(getenv("RANK")) == 0 ? receive_all : send_all)(address);
  puts("all messages are through");
  return 0;
}
