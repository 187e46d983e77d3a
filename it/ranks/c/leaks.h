// Leaks that are hard to count, and late closes, which look like leaks.
#ifndef FIXTURE_LEAKS_H_
#define FIXTURE_LEAKS_H_

#include <stdbool.h>

// Call it once, after the defects are planted.
int leaks_start(bool close_late);

// Call it after each fault. It leaks whatever the planted defects say.
void leak_after_fault(void);

// Call it before closing a peer's socket. With late closes, the peer sees the
// end of the stream now, and a descriptor stays open for a while.
void delay_close(int fd);

#endif  // FIXTURE_LEAKS_H_
