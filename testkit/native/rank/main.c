// The native rank program:
//
//   comms-rank communicators LIBRARY  the public API of NCCL or RCCL
//   comms-rank rccl LIBRARY           the same, or one of RCCL's transports
//   comms-rank prepare WORD...        readies the GPU for a plain program
//
// If it cannot do that, its answer to hello offers nothing, and the note says
// why.
#include "rank/communicator.h"
#include "rank/network.h"
#include "rank/programs.h"
#include "rank/requests.h"

static char note[2048];

static comms_stack refusal(const char* format, ...)
    __attribute__((format(printf, 1, 2)));
static comms_stack refusal(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(note, sizeof note, format, arguments);
  va_end(arguments);
  return comms_stack_named("none");
}

// RCCL changed its check-in when it took up NCCL 2.29.
static const char* wire(void) {
  static char name[48];
  if (nccl.version_code < 21600) return NULL;
  if (nccl.is_rccl && nccl.version_code >= 22900) return "rccl";
  snprintf(name, sizeof name, "nccl-%s", nccl.version);
  return name;
}

static void describe(void) {
  const char* plugin = network_plugin();
  snprintf(note, sizeof note,
           "Communicators run through %s public API on a simulated GPU%s%s%s.",
           nccl.is_rccl ? "RCCL's" : "NCCL's",
           plugin ? ", over the net plugin " : "", plugin ? plugin : "",
           nccl.is_rccl ? "; no kernel runs, so no collective moves data"
                        : ", with a stand-in for the kernel");
}

static comms_stack open_library(const char* path, bool as_rccl) {
  const char* problem = library_load(path);
  if (problem)
    return refusal(
        "the library %s %s%s", path, problem,
        strstr(problem, "version `")
            ? "; name an image with newer system libraries in comms.image"
            : "");
  if (as_rccl && !nccl.is_rccl)
    return refusal("the library %s is NCCL, not RCCL; set comms.stack=nccl",
                   path);
  comms_stack stack = comms_stack_named(nccl.is_rccl ? "rccl" : "nccl");
  stack.version = nccl.version;
  stack.wire = wire();
  if (as_rccl && offer_transports(&stack)) return stack;
  if ((problem = network_choose())) {
    // A wrong setting, unlike a library that cannot run here, must end the run.
    stack = refusal("%s", problem);
    stack.can = "wrong-settings";
    return stack;
  }
  if (!communicators_start())
    return refusal("the simulated GPU could not make its streams");
  offer_membership(&stack);
  offer_operations(&stack);
  network_offer(&stack);
  describe();
  return stack;
}

static comms_stack prepare(char** words) {
  const char* directory = getenv("COMMS_OUTPUT_DIR");
  const char* problem = programs_prepare(words, directory ? directory : ".");
  if (problem) return refusal("%s", problem);
  comms_stack stack = comms_stack_named("simulated-gpu");
  stack.can = "prepared";
  return stack;
}

int main(int count, char** arguments) {
  comms_stack stack;
  if (count == 3 && (!strcmp(arguments[1], "communicators") ||
                     !strcmp(arguments[1], "rccl"))) {
    stack = open_library(arguments[2], !strcmp(arguments[1], "rccl"));
  } else if (count >= 2 && !strcmp(arguments[1], "prepare")) {
    stack = prepare(arguments + 2);
  } else {
    fputs(
        "usage: comms-rank communicators LIBRARY | rccl LIBRARY | prepare "
        "WORD...\n",
        stderr);
    return 2;
  }
  stack.note = *note ? note : NULL;
  // A line that is still in a buffer is lost when the rank is killed.
  setvbuf(stdout, NULL, _IOLBF, 0);
  return comms_serve(&stack);
}
