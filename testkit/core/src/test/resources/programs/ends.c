// Ends, or hangs, in the way that its argument names. With -DMOVED its
// functions lie elsewhere, as after a change to other code.
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/timerfd.h>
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

static void sleeping_step(void) {
  step();
  usleep(100000);
}

static sem_t requests, answers, never;

static void waiting_step(void) {
  step();
  struct timespec until;
  clock_gettime(CLOCK_REALTIME, &until);
  until.tv_nsec += 100000000;
  until.tv_sec += until.tv_nsec / 1000000000;
  until.tv_nsec %= 1000000000;
  sem_timedwait(&never, &until);
}

// These two have the names, and the waits, of the kit's own code. Each request
// comes 60 ms after the answer to the last.
static void* comms_read(void* unused) {
  int timer = timerfd_create(CLOCK_MONOTONIC, 0);
  const struct itimerspec gap = {.it_value.tv_nsec = 60000000};
  long expired;
  while (!timerfd_settime(timer, 0, &gap, NULL) &&
         read(timer, &expired, sizeof expired) > 0) {
    sem_post(&requests);
    sem_wait(&answers);
  }
  return unused;
}

static void comms_serve(void (*next)(void)) {
  pthread_t reader;
  sem_init(&requests, 0, 0);
  sem_init(&answers, 0, 0);
  sem_init(&never, 0, 0);
  pthread_create(&reader, NULL, comms_read, NULL);
  while (!sem_wait(&requests)) {
    next();
    sem_post(&answers);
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
  if (!strcmp(way, "poll")) comms_serve(step);
  if (!strcmp(way, "poll-and-sleep")) comms_serve(sleeping_step);
  if (!strcmp(way, "poll-and-wait")) comms_serve(waiting_step);
  return strcmp(way, "return") ? 0 : 3;
}
