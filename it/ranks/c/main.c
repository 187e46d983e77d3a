// A rank program that is healthy unless it is told to have defects.
#include "defects.h"
#include "requests.h"

static int parse_arguments(char** arguments) {
  for (; *arguments; arguments += 2) {
    if (strcmp(arguments[0], "--defect") != 0 || !arguments[1]) {
      return fail("usage: rank [--defect NAME[:SCENARIO]]... | --list-defects");
    }
    if (plant_defect(arguments[1]) < 0) return -1;
  }
  return 0;
}

int main(int count, char** arguments) {
  if (count == 2 && strcmp(arguments[1], "--list-defects") == 0) {
    list_defects();
    return 0;
  }
  comms_stack stack = comms_stack_named("c-fixture");
  stack.version = "1";
  stack.wire = "nccl-2.22.3";
  stack.can = "groups,address,deadline,cookie";
  if (parse_arguments(arguments + 1) < 0 || offer_bootstrap(&stack) < 0 ||
      offer_transports(&stack) < 0) {
    log_failure("rank");
    return 2;
  }
  return comms_serve(&stack);
}
