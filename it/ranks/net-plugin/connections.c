// Start-up, and connections that never block.
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "comm.h"
#include "defects.h"
#include "failure.h"
#include "limit.h"
#include "net.h"

enum { LOG_WARN = 2, LOG_INFO = 3, HANDLE_BYTES = 128 };

// As in real plugins, a connect keeps its state in its copy of the handle.
struct plugin_handle {
  struct handle handle;
  struct comm* connecting;
  int retries;
  int64_t gives_up_ms;
};
_Static_assert(sizeof(struct plugin_handle) <= HANDLE_BYTES, "the ABI");

struct plugin_listener {
  struct listener listener;
  struct link accepting;
  int polls;
};

#ifdef WITH_VERBS
static const struct medium* const medium = &verbs_medium;
#else
static const struct medium* const medium =
    &(const struct medium){.name = "TCP", .type = TYPE_SOCKET};
#endif

static logger log_line;
// They stand for what a context holds. The older of two is finalized first.
static int older_context_fd = -1, context_fd = -1;
static bool finalized;

// FIXTURE_HABIT names behaviour that is odd and yet no defect.
static bool habit(const char* name) {
  const char* chosen = getenv("FIXTURE_HABIT");
  return chosen && strcmp(chosen, name) == 0;
}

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
  if (planted < 0) return net_refuse(INVALID_USAGE, failure());
  if (defect("failed-handshake-keeps-socket")) {
    plant_defect("late-accept-keeps-socket");
    plant_defect("connect-keeps-socket");
  }
  if (habit("fixed-retry-count")) unsetenv("NCCL_IB_RETRY_CNT");
  if (defect("init-crashes")) raise(SIGSEGV);
  if (defect("init-after-finalize-aborts") && finalized) abort();
  if (habit("starts-only-once") && finalized && context_fd < 0) abort();
  older_context_fd = context_fd;
  context_fd = eventfd(0, EFD_CLOEXEC);
  return SUCCESS;
}

enum result net_finalize(void) {
  finalized = true;
  if (!defect("finalize-keeps-descriptor"))
    close_fd(older_context_fd < 0 ? &context_fd : &older_context_fd);
  return SUCCESS;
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

static bool retries(struct plugin_handle* state) {
  if (habit("retries-for-ever")) return true;
  const char* count = getenv("NCCL_SOCKET_RETRY_CNT");
  return habit("retries-as-nccl") && (!count || state->retries++ < atoi(count));
}

static enum result give_up_late(const struct plugin_handle* state) {
  if (!limit_passed((struct limit){state->gives_up_ms, NO_CANCEL}))
    return SUCCESS;
  return net_refuse(
      socket(AF_INET, SOCK_STREAM, 0) < 0 ? SYSTEM_ERROR : REMOTE_ERROR,
      "gave up");
}

enum result net_connect(int device, void* handle, void** comm) {
  struct plugin_handle* state = handle;
  *comm = NULL;
  if (device != 0) return net_refuse(INVALID_ARGUMENT, "no such device");
  if (defect("connect-crashes-on-bad-tag") && state->handle.tag == 0)
    raise(SIGSEGV);
  if (state->gives_up_ms) return give_up_late(state);
  static struct comm* shared;
  struct comm** slot =
      defect("connects-share-state") ? &shared : &state->connecting;
  static int connects;
  if (!*slot && (habit("connect-sleeps") ||
                 (habit("first-connect-sleeps") && connects++ == 0)))
    usleep(700000);
  if (!*slot) *slot = allocate(sizeof(struct comm));
  struct comm* connecting = *slot;
  int step = link_connect(&connecting->link, medium, &state->handle, 0);
  if (step < 0 && retries(state)) {
    step = link_connect(&connecting->link, medium, &state->handle, 0);
  }
  if (step != 0) *slot = NULL;
  if (step > 0) *comm = connecting;
  if (step >= 0) return SUCCESS;
  free(connecting);
  if (defect("slow-failure-keeps-socket") && strstr(failure(), "peer closed")) {
    state->gives_up_ms = limit_in(1000, NO_CANCEL).deadline_ms;
    return SUCCESS;
  }
  return net_refuse(REMOTE_ERROR, failure());
}

enum result net_accept(void* listener, void** comm) {
  struct plugin_listener* state = listener;
  *comm = NULL;
  if (defect("listener-stops-working") && ++state->polls > 1)
    return net_refuse(REMOTE_ERROR, "the stage was never reset");
  bool answers = state->accepting.stage == ADMITTED;
  bool keeps = answers && defect("failed-answer-keeps-socket");
  int copy = keeps ? dup(state->accepting.fd) : -1;
  int step = link_accept(&state->accepting, &state->listener, 0);
  if (step < 0 && answers && defect("slow-failure-keeps-socket"))
    socket(AF_INET, SOCK_STREAM, 0);
  if (step < 0) return net_refuse(REMOTE_ERROR, failure());
  if (keeps) close(copy);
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

static bool keeps_socket(const struct comm* comm) {
  static int failures;
  if (defect("failed-send-keeps-socket")) return comm->failed == SEND;
  if (defect("second-failure-keeps-socket"))
    return comm->failed == RECEIVE && ++failures % 2 == 0;
  return defect("open-request-keeps-socket") && comm->current && !comm->failed;
}

enum result net_close(void* closing) {
  struct comm* comm = closing;
  if (keeps_socket(comm)) comm->link.fd = -1;
  link_close(&comm->link);
  free(comm);
  return SUCCESS;
}
