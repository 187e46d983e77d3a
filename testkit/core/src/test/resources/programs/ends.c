// Ends, or hangs, in the way that its argument names. With -DMOVED its
// functions lie elsewhere, as after a change to other code.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#ifdef MOVED
void padding(void) { __asm__(".fill 777, 1, 0x90"); }
#endif

static volatile long turns;

static void give_up(void) { exit(3); }

static void* give_up_in_a_thread(void* unused) {
  give_up();
  return unused;
}

static void crash_here(void) { *(volatile int*)NULL = 1; }

static void crash_there(void) { *(volatile int*)NULL = 2; }

static void wait_here(void) { pause(); }

static void wait_there(void) { pause(); }

static void spin(void) {
  for (;;) turns = turns * 3 + turns / 7 + 1;
}

static void step(void) { recv(-1, NULL, 0, 0); }

// Its name makes it the kit's own code, which waits for each next step.
static void comms_serve(void) {
  for (;;) {
    usleep(60000);
    step();
  }
}

int main(int count, char** words) {
  const char* way = words[count - 1];
  puts("ready");
  fflush(stdout);
  if (!strcmp(way, "exit")) give_up();
  if (!strcmp(way, "exit-in-a-thread")) {
    pthread_t thread;
    pthread_create(&thread, NULL, give_up_in_a_thread, NULL);
    pthread_join(thread, NULL);
  }
  if (!strcmp(way, "exit-in-main")) _exit(3);
  if (!strcmp(way, "crash-here")) crash_here();
  if (!strcmp(way, "crash-there")) crash_there();
  if (!strcmp(way, "wait-here")) wait_here();
  if (!strcmp(way, "wait-there")) wait_there();
  if (!strcmp(way, "spin")) spin();
  if (!strcmp(way, "poll")) comms_serve();
  return strcmp(way, "return") ? 0 : 3;
}
