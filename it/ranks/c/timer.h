// Runs actions after a delay, on one thread that lasts as long as the process.
#ifndef FIXTURE_TIMER_H_
#define FIXTURE_TIMER_H_

// Call it before the first request, so that the thread is never a leak.
int timer_start(void);

// Actions run in the order of these calls.
void timer_add(int delay_ms, void (*action)(int), int argument);

#endif  // FIXTURE_TIMER_H_
