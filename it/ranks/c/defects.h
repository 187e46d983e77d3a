// Planted defects. Each call of defect() marks one; without them the code is
// healthy.
#ifndef FIXTURE_DEFECTS_H_
#define FIXTURE_DEFECTS_H_

#include <stdbool.h>

// Takes NAME, or NAME:SCENARIO to plant it only while that scenario runs.
// Call it before any thread starts.
int plant_defect(const char* choice);

bool defect(const char* name);

// Prints each name and what it does, with a tab between them.
void list_defects(void);

_Noreturn void spin_forever(void);
_Noreturn void block_forever(void);

#endif  // FIXTURE_DEFECTS_H_
