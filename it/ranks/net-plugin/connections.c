// Start-up, and connections that never block.
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "comm.h"
#include "defects.h"
#include "failure.h"
#include "net.h"

enum { LOG_WARN = 2, LOG_INFO = 3, HANDLE_BYTES = 128 };

// As in real plugins, a connect keeps its state in its copy of the handle.
struct plugin_handle {
  struct handle handle;
  struct comm* connecting;
};
_Static_assert(sizeof(struct plugin_handle) <= HANDLE_BYTES, "the ABI");

struct plugin_listener {
  struct listener listener;
  struct link accepting;
};

#ifdef WITH_VERBS
static const struct medium* const medium = &verbs_medium;
#else
static const struct medium* const medium =
    &(const struct medium){.name = "TCP", .type = TYPE_SOCKET};
#endif

static logger log_line;

enum result net_refuse(enum result result, const char* reason) {
  log_line(LOG_WARN, ~UINT64_C(0), __FILE__, __LINE__, "NET/Fixture: %s",
           reason);
  return result;
}

enum result net_init(logger log, int abi) {
  log_line = log;
  log(LOG_INFO, ~UINT64_C(0), __FILE__, __LINE__,
      "NET/Fixture: ABI v%d over %s", abi, medium->name);
  const char* variable = getenv("FIXTURE_DEFECTS");
  char* choices = strdup(variable ? variable : "");
  int planted = 0;
  for (char *rest = choices, *choice;
       planted == 0 && (choice = strsep(&rest, ","));) {
    if (*choice) planted = plant_defect(choice);
  }
  free(choices);
  return planted < 0 ? net_refuse(INVALID_USAGE, failure()) : SUCCESS;
}

enum result net_listen(int device, void* handle, void** listener) {
  struct plugin_handle made = {0};
  struct listener opened;
  if (device != 0) return net_refuse(INVALID_ARGUMENT, "no such device");
  if (listener_open(&opened, medium, &made.handle) < 0) {
    return net_refuse(SYSTEM_ERROR, failure());
  }
  memcpy(handle, &made, sizeof made);
  *listener =
      memcpy(allocate(sizeof(struct plugin_listener)), &opened, sizeof opened);
  return SUCCESS;
}

enum result net_connect(int device, void* handle, void** comm) {
  struct plugin_handle* state = handle;
  *comm = NULL;
  if (device != 0) return net_refuse(INVALID_ARGUMENT, "no such device");
  if (defect("connect-crashes-on-bad-tag") && state->handle.tag == 0)
    raise(SIGSEGV);
  if (!state->connecting) state->connecting = allocate(sizeof(struct comm));
  struct comm* connecting = state->connecting;
  int step = link_connect(&connecting->link, medium, &state->handle, 0);
  if (step != 0) state->connecting = NULL;
  if (step > 0) *comm = connecting;
  if (step >= 0) return SUCCESS;
  free(connecting);
  return net_refuse(REMOTE_ERROR, failure());
}

enum result net_accept(void* listener, void** comm) {
  struct plugin_listener* state = listener;
  *comm = NULL;
  int step = link_accept(&state->accepting, &state->listener, 0);
  if (step < 0) return net_refuse(REMOTE_ERROR, failure());
  if (step > 0) {
    struct comm* accepted = *comm = allocate(sizeof *accepted);
    accepted->link = state->accepting;
    state->accepting = (struct link){.stage = IDLE};
  }
  return SUCCESS;
}

enum result net_close_listener(void* listener) {
  struct plugin_listener* state = listener;
  link_close(&state->accepting);
  listener_close(&state->listener);
  free(state);
  return SUCCESS;
}

enum result net_close(void* comm) {
  link_close(&((struct comm*)comm)->link);
  free(comm);
  return SUCCESS;
}
