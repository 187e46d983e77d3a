// Talks to itself on loopback. Its arguments are steps, and it prints what
// each call gave.
#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static int listener, out, in;
static char bytes[64];

static void on_signal(int number) { (void)number; }

static void handle(int number, int flags) {
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = flags};
  sigaction(number, &action, NULL);
}

static void block(int number) {
  sigset_t set;
  sigemptyset(&set);
  sigaddset(&set, number);
  sigprocmask(SIG_BLOCK, &set, NULL);
}

static void limit_waits(void) {
  struct timeval limit = {.tv_sec = 60};
  setsockopt(in, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
  setsockopt(out, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
}

static void say(const char* call, long result) {
  if (result < 0) {
    printf("%s=%s\n", call, errno == EINTR ? "EINTR" : "error");
  } else {
    printf("%s=%ld\n", call, result);
  }
}

// The byte comes once this process sleeps in its read.
static void receive_late(void) {
  char path[64], state = 'R';
  snprintf(path, sizeof path, "/proc/%d/stat", getpid());
  pid_t child = fork();
  if (child == 0) {
    while (state != 'S' && usleep(1000) == 0) {
      FILE* file = fopen(path, "r");
      if (!file || fscanf(file, "%*d %*s %c", &state) != 1) _exit(0);
      fclose(file);
    }
    _exit(write(out, bytes, 1) != 1);
  }
  say("recv", recv(in, bytes, 1, 0));
  waitpid(child, NULL, 0);
}

static void wait_with_epoll(void) {
  struct epoll_event event = {.events = EPOLLOUT};
  int set = epoll_create1(0);
  epoll_ctl(set, EPOLL_CTL_ADD, out, &event);
  say("epoll", epoll_wait(set, &event, 1, -1));
}

static void take(const char* step) {
  if (!strcmp(step, "handler")) handle(SIGUSR1, 0);
  if (!strcmp(step, "restarting-handler")) handle(SIGUSR1, SA_RESTART);
  if (!strcmp(step, "crash-handler")) handle(SIGSEGV, 0);
  if (!strcmp(step, "blocked")) block(SIGUSR1);
  if (!strcmp(step, "timeout")) limit_waits();
  if (!strcmp(step, "send")) say("send", send(out, bytes, 64, 0));
  if (!strcmp(step, "try-send"))
    say("send", send(out, bytes, 64, MSG_DONTWAIT));
  if (!strcmp(step, "recv")) receive_late();
  if (!strcmp(step, "poll")) {
    say("poll", poll(&(struct pollfd){out, POLLOUT, 0}, 1, -1));
  }
  if (!strcmp(step, "epoll")) wait_with_epoll();
  if (!strcmp(step, "listen")) say("listen", listen(listener, 1));
  if (!strcmp(step, "limit")) {
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    say("limit", limit.rlim_cur);
  }
}

// Further steps come from its input.
int main(int count, char** words) {
  setlinebuf(stdout);
  struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  listener = socket(AF_INET, SOCK_STREAM, 0);
  out = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(listener, (void*)&address, size) || listen(listener, 1) ||
      getsockname(listener, (void*)&address, &size) ||
      connect(out, (void*)&address, size)) {
    return 1;
  }
  in = accept(listener, NULL, NULL);
  for (int i = 1; i < count; i++) take(words[i]);
  for (char step[32]; scanf("%31s", step) == 1;) take(step);
  return 0;
}
