// A rank program that is healthy unless it is told to have defects.
#include "defects.h"
#include "input.h"
#include "leaks.h"
#include "link.h"
#include "requests.h"
#include "traffic.h"

static const char usage[] =
    "usage: rank [HEALTHY OPTION]... [--defect NAME[:SCENARIO]]...\n"
    "       rank --list-defects\n"
    "  --close-late     peers' sockets are closed a second after use\n"
    "  --no-deadline    only abort ends a bootstrap request that waits\n"
    "  --send-arp       the host keeps asking for an unused address\n"
    "  --block          connect and accept do their whole handshake in one "
    "step\n"
    "  --communicators  it has those, and neither allGather nor a transport\n"
    "  --without LIST   the same, less these capabilities\n"
    "  --close-all      a failed connect closes unused numbers, as before an "
    "exec\n"
    "  --lose-writes    a write answers ok although it has failed\n"
    "  --connect-early  connect answers at once, and goes on in the background";

struct options {
  bool close_late;
  bool no_deadline;
  bool send_arp;
  const char* without;  // NULL unless it has communicators
};

static int parse_arguments(char** arguments, struct options* options) {
  for (; *arguments; arguments++) {
    if (strcmp(*arguments, "--close-late") == 0) {
      options->close_late = true;
    } else if (strcmp(*arguments, "--no-deadline") == 0) {
      options->no_deadline = true;
    } else if (strcmp(*arguments, "--send-arp") == 0) {
      options->send_arp = true;
    } else if (strcmp(*arguments, "--communicators") == 0) {
      options->without = "";
    } else if (strcmp(*arguments, "--without") == 0 && arguments[1]) {
      options->without = *++arguments;
    } else if (strcmp(*arguments, "--block") == 0) {
      transport_options.blocks = true;
    } else if (strcmp(*arguments, "--close-all") == 0) {
      transport_options.closes_all = true;
    } else if (strcmp(*arguments, "--lose-writes") == 0) {
      transport_options.loses_writes = true;
    } else if (strcmp(*arguments, "--connect-early") == 0) {
      link_connect_early();
    } else if (strcmp(*arguments, "--defect") != 0 || !arguments[1]) {
      return fail("%s", usage);
    } else if (plant_defect(*++arguments) < 0) {
      return -1;
    }
  }
  options->send_arp |= defect("no-route-not-retried-beside-arp");
  transport_options.blocks |= defect("unanswered-connect-keeps-socket");
  if (defect("background-connect-not-retried")) link_connect_early();
  return 0;
}

static int offer(comms_stack* stack, const struct options* options) {
  if (options->without) return offer_communicators(stack, options->without);
  stack->can = options->no_deadline ? "groups,address,cookie"
                                    : "groups,address,cookie,deadline";
  return offer_bootstrap(stack, !options->no_deadline) < 0
             ? -1
             : offer_transports(stack);
}

int main(int count, char** arguments) {
  if (count == 2 && strcmp(arguments[1], "--list-defects") == 0) {
    list_defects();
    return 0;
  }
  struct options options = {0};
  comms_stack stack = comms_stack_named("c-fixture");
  if (parse_arguments(arguments + 1, &options) < 0 ||
      plant_input_defects() < 0 || leaks_start(options.close_late) < 0 ||
      (options.send_arp && traffic_start() < 0) ||
      offer(&stack, &options) < 0) {
    log_failure("rank");
    return 2;
  }
  stack.version = "1";
  stack.wire = "nccl-2.22.3";
  if (defect("exit-crashes")) atexit(abort);
  return comms_serve(&stack);
}
