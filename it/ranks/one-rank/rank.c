/* A stack for jobs of one rank. Its argument names what it does wrong. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <limits.h>
#include <netinet/in.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/wait.h>

#include "comms_rank.h"

static const char* fault = "";
static volatile int sink;

static int has(const char* name) { return strcmp(fault, name) == 0; }

static void write_to_null(void) {
  int* volatile nowhere = NULL;
  *nowhere = 1;
}

static void write_past_the_end(void) {
  volatile char* bytes = malloc(8);
  bytes[8 + sink] = 1;
  free((void*)bytes);
}

static void lose_memory(void) {
  for (int block = 0; block < 10; block++) sink = malloc(4096) != NULL;
}

static void overflow_an_int(void) {
  volatile int most = INT_MAX;
  sink = most + 1;
}

static void wait_for_ever(void) {
  for (;;) pause();
}

static void fill_memory(void) {
  for (int mebibytes = 0; mebibytes < 512; mebibytes++) {
    char* volatile block = malloc(1 << 20);
    memset(block, 1, 1 << 20);
  }
  wait_for_ever();
}

static int make_file(const char* path) {
  int fd = open(path, O_CREAT | O_EXCL | O_WRONLY, 0600);
  return fd >= 0 && close(fd) == 0;
}

static void exit_with_1(void) { _exit(1); }

static void free_twice(void) {
  void* volatile block = malloc(8);
  free(block);
  free(block);
}

static void in_a_worker(void (*bug)(void)) {
  pid_t worker = fork();
  if (worker == 0) bug();
  waitpid(worker, NULL, 0);
}

static void lock_a_directory(void) {
  if (chdir(getenv("COMMS_SHARED_DIR")) || mkdir("locked", 0700) ||
      !make_file("locked/file") || chmod("locked", 0500))
    abort();
}

static int shared_mebibytes(void) {
  struct statvfs shared;
  return statvfs("/dev/shm", &shared)
             ? -1
             : (int)(shared.f_blocks * shared.f_frsize >> 20);
}

static void take_a_fixed_port(void) {
  struct sockaddr_in address = {.sin_family = AF_INET,
                                .sin_port = htons(atoi(getenv("FIXED_PORT")))};
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  int fd = socket(AF_INET, SOCK_STREAM, 0);
  if (bind(fd, (struct sockaddr*)&address, sizeof address) || listen(fd, 1)) {
    perror("the fixed port");
    exit(1);
  }
}

static comms_status root(comms_call* call) {
  *comms_reply(call, 1) = 1;
  return COMMS_OK;
}

static comms_status join(comms_call* call) {
  if (has("null")) write_to_null();
  if (has("worker")) in_a_worker(write_to_null);
  if (has("worker-frees")) in_a_worker(free_twice);
  if (has("give-up")) exit(1);
  if (has("heap")) write_past_the_end();
  if (has("heap-leak")) lose_memory();
  if (has("read-only")) lock_a_directory();
  if (has("shm"))
    return comms_error(call, "/dev/shm has %d MiB", shared_mebibytes());
  if (has("int")) overflow_an_int();
  if (has("hang")) wait_for_ever();
  if (has("memory")) fill_memory();
  if (has("secret")) return comms_error(call, "no: %s", getenv("MY_TOKEN"));
  return COMMS_OK;
}

static comms_status allgather(comms_call* call) {
  unsigned char* all = comms_reply(call, call->data.size);
  if (call->data.size > 0) memcpy(all, call->data.data, call->data.size);
  return COMMS_OK;
}

static comms_status nothing(comms_call* call) {
  (void)call;
  return COMMS_OK;
}

int main(int argc, char** argv) {
  if (argc > 1) fault = argv[1];
  if (has("slow-start")) sleep(4);
  if (has("lock-files") &&
      !(make_file("/tmp/lock") && make_file("/dev/shm/lock"))) {
    perror("a lock file");
    return 1;
  }
  if (has("abort-at-exit")) atexit(abort);
  if (has("hang-at-exit")) atexit(wait_for_ever);
  if (has("status-at-exit")) atexit(exit_with_1);
  comms_stack stack = comms_stack_named("one-rank");
  if (has("fixed-port")) {
    take_a_fixed_port();
    stack.transports = "one,two";
  }
  stack.on_root = root;
  stack.on_join = join;
  stack.on_allgather = allgather;
  stack.on_barrier = nothing;
  stack.on_leave = nothing;
  return comms_serve(&stack);
}
