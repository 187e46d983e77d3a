#include "defects.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "failure.h"

static struct {
  const char* name;
  const char* effect;
  bool planted;
} defects[] = {
#define DEFECT(name, effect) {name, effect, false},
#include <defects.def>  // each program has its own, on the include path
#undef DEFECT
};

enum { COUNT = sizeof defects / sizeof *defects };

int plant_defect(const char* choice) {
  size_t length = strcspn(choice, ":");
  const char* running = getenv("COMMS_SCENARIO");
  for (int i = 0; i < COUNT; i++) {
    if (strncmp(defects[i].name, choice, length) == 0 &&
        !defects[i].name[length]) {
      defects[i].planted |=
          !choice[length] || (running && !strcmp(running, choice + length + 1));
      return 0;
    }
  }
  return fail("no defect is called %.*s", (int)length, choice);
}

bool defect(const char* name) {
  for (int i = 0; i < COUNT; i++) {
    if (defects[i].planted && strcmp(defects[i].name, name) == 0) return true;
  }
  return false;
}

void list_defects(void) {
  for (int i = 0; i < COUNT; i++) {
    printf("%s\t%s\n", defects[i].name, defects[i].effect);
  }
}

void spin_forever(void) {
  for (;;) continue;
}

void block_forever(void) {
  for (;;) pause();
}
