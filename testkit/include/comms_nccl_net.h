/* comms_nccl_net.h: makes an ncclNet_t table the transport of a rank program.
 *
 * For a source build of NCCL, RCCL or a net plugin. It needs none of their
 * headers. C99 or C++11; compile and link with -pthread.
 *
 *   comms_stack stack = comms_stack_named("rccl");
 *   stack.transports = stack.needs_rdma = "ib";
 *   comms_use_nccl_net(&stack, &ncclNetIb, 11);
 *   return comms_serve(&stack);
 *
 * It drives the first device with host memory, as NCCL's proxy would, and adds
 * no retry and no clean-up. Names that begin with comms_impl are private.
 */
#ifndef COMMS_NCCL_NET_H_
#define COMMS_NCCL_NET_H_

#include <signal.h>
#include <stdint.h>
#include <time.h>

#include "comms_rank.h"

/* Sets the stack's transport callbacks and adds to stack->can, so set that
 * first. The version, 6 to 12, is the N for which ncclNet_t is ncclNet_vN_t.
 * A process has one table, and its init runs at the first request. */
static inline void comms_use_nccl_net(comms_stack* stack, const void* table,
                                      int version);

/* ---- The rest is the implementation. ---- */

enum {
  COMMS_IMPL_NET_HANDLE = 128,
  COMMS_IMPL_NET_IN_FLIGHT = 8, /* NCCL's steps for each channel */
  COMMS_IMPL_NET_GROUP = 8,
  COMMS_IMPL_NET_SLOTS = 21,
  COMMS_IMPL_NET_ALIGNMENT = 16,
  COMMS_IMPL_NET_LOOK_MS = 100,
  COMMS_IMPL_NET_BLOCKED_MS = 250,
  COMMS_IMPL_NET_WIND_DOWN_MS = 500,
  COMMS_IMPL_NET_TIMEOUT_MS = 60000
};

typedef enum comms_impl_net_kind {
  COMMS_IMPL_NET_FREE,
  COMMS_IMPL_NET_LISTENER,
  COMMS_IMPL_NET_SENDER,
  COMMS_IMPL_NET_RECEIVER
} comms_impl_net_kind;

/* The table keeps a connect's progress in its copy of the handle. */
typedef struct comms_impl_net_handle {
  uint64_t bytes[COMMS_IMPL_NET_HANDLE / 8];
  struct comms_impl_net_handle* next;
} comms_impl_net_handle;

typedef struct comms_impl_net_ref {
  comms_impl_net_kind kind;
  void* comm; /* NULL while connect or accept is pending */
  long long deadline_ms;
  comms_impl_net_handle* handle;
  char* memory; /* of a transfer that is open, or has failed */
  void* region;
} comms_impl_net_ref;

/* For the kit's own rank program. */
typedef struct comms_impl_net_options {
  const char* owner;    /* begins the names of calls */
  const char* log_name; /* begins the lines of the log */
  char* own_warning;    /* where a table that bypasses the logger has one */
  int always_flush;     /* whether iflush must work on host memory */
  int built_in;         /* whether the table is never unloaded */
} comms_impl_net_options;

typedef struct comms_impl_net_state {
  const void* table;
  int version;
  comms_impl_net_options options;
  char can[256];
  int started, has_counted_devices, has_no_device;
  char start_failure[1024];
  void* context;
  uint64_t communicators;
  int config[16];
  int memory_types, max_receives, refused_flush;
  comms_impl_net_ref refs[COMMS_REFS];
  comms_impl_net_handle* abandoned; /* the table may still point into these */
  const char* function; /* of the open call; has_function says if it is there */
  int has_function;
  long long longest_block_ms[COMMS_IMPL_NET_SLOTS];
  char warning[512];
} comms_impl_net_state;

static comms_impl_net_state comms_impl_net;

/* Naming the call that is open when the process crashes or waits for long. A
 * call that returns at once costs no system call. */

typedef struct comms_impl_call_watch {
  pthread_t thread; /* makes all calls */
  char schedstat[64];
  const char* volatile owner, * volatile name;
  unsigned long calls;
  int sleeps, is_named;
  long long start_ms, named_ms, queued_when_named_ms;
} comms_impl_call_watch;

static comms_impl_call_watch comms_impl_calls;
static pthread_mutex_t comms_impl_calls_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t comms_impl_calls_begun = PTHREAD_COND_INITIALIZER;

static inline long long comms_impl_net_now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000LL + now.tv_nsec / 1000000;
}

/* How long the thread that makes the calls has waited for a processor. */
static inline long long comms_impl_calls_queued_ms(void) {
  long long nanoseconds = 0;
  FILE* figures = fopen(comms_impl_calls.schedstat, "re");
  if (!figures) return 0;
  if (fscanf(figures, "%*s %lld", &nanoseconds) != 1) nanoseconds = 0;
  fclose(figures);
  return nanoseconds / 1000000;
}

/* Safe in a signal handler. */
static inline void comms_impl_calls_say(const char* name) {
  char line[128] = "@comms-call ";
  if (name) strcat(strcat(strcat(line, comms_impl_calls.owner), " "), name);
  strcat(line, "\n");
  ssize_t written = write(STDERR_FILENO, line, strlen(line));
  (void)written;
}

/* It has no timer while the rank is idle, or once the open call is named. */
static inline void* comms_impl_calls_watch(void* unused) {
  comms_impl_call_watch* watch = &comms_impl_calls;
  pthread_mutex_lock(&comms_impl_calls_lock);
  for (unsigned long seen = 0;;) {
    if (seen == watch->calls && watch->name) {
      comms_impl_calls_say(watch->name);
      watch->is_named = 1;
      watch->queued_when_named_ms = comms_impl_calls_queued_ms();
      watch->named_ms = comms_impl_net_now_ms();
    }
    for (watch->sleeps = 1; seen == watch->calls;) {
      pthread_cond_wait(&comms_impl_calls_begun, &comms_impl_calls_lock);
    }
    watch->sleeps = 0;
    seen = watch->calls;
    pthread_mutex_unlock(&comms_impl_calls_lock);
    poll(NULL, 0, COMMS_IMPL_NET_LOOK_MS);
    pthread_mutex_lock(&comms_impl_calls_lock);
  }
  return unused;
}

static inline void comms_impl_calls_on_fatal(int number) {
  const char* name = comms_impl_calls.name;
  if (name && pthread_equal(pthread_self(), comms_impl_calls.thread)) {
    comms_impl_calls_say(name);
  }
  signal(number, SIG_DFL);
  raise(number);
}

/* Leaves alone the signals that a sanitizer or the program handles. */
static inline void comms_impl_calls_name_crashes(void) {
  const int fatal[] = {SIGILL, SIGABRT, SIGBUS, SIGFPE, SIGSEGV, SIGPIPE};
  for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
    struct sigaction action;
    if (sigaction(fatal[i], NULL, &action) == 0 &&
        action.sa_handler == SIG_DFL) {
      action.sa_handler = comms_impl_calls_on_fatal;
      sigaction(fatal[i], &action, NULL);
    }
  }
}

/* Call it on the thread that makes the calls. */
static inline void comms_impl_calls_start(void) {
  comms_impl_call_watch* watch = &comms_impl_calls;
  char task[32] = "";
  sigset_t all, before;
  pthread_t thread;
  if (*watch->schedstat) return;
  watch->thread = pthread_self();
  FILE* stat = fopen("/proc/thread-self/stat", "re");
  if (stat && fscanf(stat, "%31s", task) != 1) *task = '\0';
  if (stat) fclose(stat);
  snprintf(watch->schedstat, sizeof watch->schedstat,
           "/proc/self/task/%s/schedstat", task);
  comms_impl_calls_name_crashes();
  /* Signals are for the stack's threads. */
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  if (pthread_create(&thread, NULL, comms_impl_calls_watch, NULL) == 0) {
    pthread_detach(thread);
  }
  pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static inline void comms_impl_calls_enter(const char* owner, const char* name) {
  comms_impl_call_watch* watch = &comms_impl_calls;
  pthread_mutex_lock(&comms_impl_calls_lock);
  watch->owner = owner;
  watch->name = name;
  watch->calls++;
  watch->start_ms = comms_impl_net_now_ms();
  if (watch->sleeps) pthread_cond_signal(&comms_impl_calls_begun);
  pthread_mutex_unlock(&comms_impl_calls_lock);
}

/* Returns how long the call took if it blocked, and else 0. On a busy machine
 * it may just have waited for a processor, which is known only for the time
 * since it was named. */
static inline long long comms_impl_calls_leave(void) {
  comms_impl_call_watch* watch = &comms_impl_calls;
  pthread_mutex_lock(&comms_impl_calls_lock);
  int was_named = watch->is_named;
  watch->is_named = 0;
  watch->name = NULL;
  pthread_mutex_unlock(&comms_impl_calls_lock);
  if (!was_named) return 0;
  long long now = comms_impl_net_now_ms();
  long long queued = comms_impl_calls_queued_ms() - watch->queued_when_named_ms;
  comms_impl_calls_say(NULL);
  return now - watch->named_ms - queued >= COMMS_IMPL_NET_BLOCKED_MS
             ? now - watch->start_ms
             : 0;
}

/* Calling the table. */

static inline long long comms_impl_net_deadline(const comms_call* call) {
  return comms_impl_net_now_ms() + (call->timeout_ms < 0
                                        ? (int)COMMS_IMPL_NET_TIMEOUT_MS
                                        : call->timeout_ms);
}

static inline void comms_impl_net_log(int level, unsigned long flags,
                                      const char* file, int line,
                                      const char* format, ...) {
  enum { WARNING = 2, TRACING = 5 };
  static const char* const levels[] = {"NONE", "VERSION", "WARN",
                                       "INFO", "ABORT",   "TRACE"};
  const char* wanted = getenv("NCCL_DEBUG");
  char text[4096];
  va_list arguments;
  (void)flags;
  if (!format || (level == TRACING && (!wanted || (*wanted | ' ') != 't'))) {
    return;
  }
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  fprintf(stderr, "%s %s %s:%d %s\n", comms_impl_net.options.log_name,
          levels[level >= 0 && level <= TRACING ? level : 0], file ? file : "",
          line, text);
  if (level == WARNING &&
      pthread_equal(pthread_self(), comms_impl_calls.thread)) {
    snprintf(comms_impl_net.warning, sizeof comms_impl_net.warning, "%.500s",
             text);
  }
}

typedef void (*comms_impl_net_function)(void);

static inline int comms_impl_net_absent(void) { return -1; }

static inline size_t comms_impl_net_slot(const char* name) {
  static const char* const slots[COMMS_IMPL_NET_SLOTS] = {
      "name",      "init",        "devices",     "getProperties", "listen",
      "connect",   "accept",      "regMr",       "regMrDmaBuf",   "deregMr",
      "isend",     "irecv",       "iflush",      "test",          "closeSend",
      "closeRecv", "closeListen", "getDeviceMr", "irecvConsumed", "makeVDevice",
      "finalize"};
  size_t slot = 0;
  while (strcmp(slots[slot], name) != 0) slot++;
  return slot;
}

/* Reads the slot on each call: some tables are filled in during init. */
static inline comms_impl_net_function comms_impl_net_enter(const char* name) {
  comms_impl_net_state* net = &comms_impl_net;
  comms_impl_net_function function;
  memcpy(&function,
         (const char*)net->table + comms_impl_net_slot(name) * sizeof function,
         sizeof function);
  net->warning[0] = '\0';
  if (net->options.own_warning) *net->options.own_warning = '\0';
  net->function = name;
  net->has_function = function != NULL;
  comms_impl_calls_enter(net->options.owner, name);
  return function ? function : (comms_impl_net_function)comms_impl_net_absent;
}

/* Once for each function, and again only if it gets much worse. */
static inline void comms_impl_net_note_block(long long ms) {
  comms_impl_net_state* net = &comms_impl_net;
  long long* longest =
      &net->longest_block_ms[comms_impl_net_slot(net->function)];
  if (ms > 2 * *longest &&
      strstr("connect accept isend irecv iflush test", net->function)) {
    *longest = ms;
    fprintf(stderr,
            "@comms-note %s %s blocked for %lld ms; the ABI says that it must "
            "not\n",
            net->options.owner, net->function, ms);
  }
}

/* Returns whether the call succeeded; if not, the answer's text is set. */
static inline int comms_impl_net_leave(comms_call* call, int result) {
  static const char* const meanings[] = {"",
                                         " (CUDA error)",
                                         " (system error)",
                                         " (internal error)",
                                         " (invalid argument)",
                                         " (invalid usage)",
                                         " (remote error)",
                                         " (in progress)",
                                         " (timeout)"};
  comms_impl_net_state* net = &comms_impl_net;
  const char* owner = net->options.owner;
  long long blocked = comms_impl_calls_leave();
  if (blocked > 0) comms_impl_net_note_block(blocked);
  if (result == 0) return 1;
  const char* own = net->options.own_warning;
  const char* warning = own && *own ? own : net->warning;
  if (!net->has_function) {
    comms_error(call, "%s table of ABI v%d has no %s function", owner,
                net->version, net->function);
  } else {
    comms_error(call, "%s %s returned %d%s%s%s", owner, net->function, result,
                meanings[result > 0 && result <= 8 ? result : 0],
                *warning ? ": " : "", warning);
  }
  return 0;
}

/* The parameter types are a list in parentheses, and so are the arguments. */
#define COMMS_IMPL_NET_CALL(call, name, types, arguments) \
  comms_impl_net_leave(call,                              \
                       ((int(*) types)comms_impl_net_enter(name))arguments)

/* The calls whose arguments differ between versions. Those that a later version
 * appends are passed to all, which the calling conventions of Linux allow. */

typedef void (*comms_impl_net_logger)(int, unsigned long, const char*, int,
                                      const char*, ...);

static inline int comms_impl_net_init(comms_call* call) {
  comms_impl_net_state* net = &comms_impl_net;
  int devices = 0, properties[128] = {0};
  if (!(net->version >= 11
            ? COMMS_IMPL_NET_CALL(
                  call, "init",
                  (void**, uint64_t, int*, comms_impl_net_logger, void*),
                  (&net->context, ++net->communicators, net->config,
                   comms_impl_net_log, NULL))
            : COMMS_IMPL_NET_CALL(call, "init", (comms_impl_net_logger, void*),
                                  (comms_impl_net_log, NULL))) ||
      !COMMS_IMPL_NET_CALL(call, "devices", (int*), (&devices))) {
    return 0;
  }
  net->has_counted_devices = 1;
  net->has_no_device = devices < 1;
  if (net->has_no_device) {
    comms_error(call, "%s init found no device; the rank's log may say why",
                net->options.owner);
    return 0;
  }
  if (!COMMS_IMPL_NET_CALL(call, "getProperties", (int, void*),
                           (0, properties)))
    return 0;
  net->memory_types = properties[6];
  net->max_receives = properties[net->version >= 9   ? 13
                                 : net->version == 8 ? 12
                                                     : 11];
  return 1;
}

/* A table whose init has failed is not fit for another try. */
static inline int comms_impl_net_start(comms_call* call) {
  comms_impl_net_state* net = &comms_impl_net;
  if (!net->started) {
    net->started = 1;
    comms_impl_calls_start();
    if (!comms_impl_net_init(call)) {
      memcpy(net->start_failure, call->impl->text, sizeof net->start_failure);
    }
  }
  if (*net->start_failure) comms_error(call, "%s", net->start_failure);
  return !*net->start_failure;
}

static inline int comms_impl_net_poll_connect(comms_call* call,
                                              comms_impl_net_ref* ref) {
  comms_impl_net_state* net = &comms_impl_net;
  void *handle = ref->handle->bytes, *device_comm = NULL;
  if (net->version >= 11) {
    return COMMS_IMPL_NET_CALL(
        call, "connect", (void*, int, void*, void**, void**),
        (net->context, 0, handle, &ref->comm, &device_comm));
  }
  if (net->version == 10) {
    return COMMS_IMPL_NET_CALL(
        call, "connect", (int, int*, void*, void**, void**),
        (0, net->config, handle, &ref->comm, &device_comm));
  }
  return COMMS_IMPL_NET_CALL(call, "connect", (int, void*, void**, void**),
                             (0, handle, &ref->comm, &device_comm));
}

/* The messages of one request. */
typedef struct comms_impl_net_group {
  int count;
  void *data[COMMS_IMPL_NET_GROUP], *regions[COMMS_IMPL_NET_GROUP];
  int sizes[COMMS_IMPL_NET_GROUP], tags[COMMS_IMPL_NET_GROUP];
  void* request;
} comms_impl_net_group;

static inline int comms_impl_net_post(comms_call* call, comms_impl_net_ref* ref,
                                      comms_impl_net_group* g) {
  int version = comms_impl_net.version;
  size_t wide[COMMS_IMPL_NET_GROUP] = {0};
  void* profilers[COMMS_IMPL_NET_GROUP] = {NULL};
  for (int i = 0; i < g->count; i++) wide[i] = (size_t)g->sizes[i];
  if (ref->kind == COMMS_IMPL_NET_SENDER) {
    return version >= 10
               ? COMMS_IMPL_NET_CALL(
                     call, "isend",
                     (void*, void*, size_t, int, void*, void*, void**),
                     (ref->comm, g->data[0], wide[0], g->tags[0], ref->region,
                      NULL, &g->request))
               : COMMS_IMPL_NET_CALL(call, "isend",
                                     (void*, void*, size_t, int, void*, void**),
                                     (ref->comm, g->data[0], wide[0],
                                      g->tags[0], ref->region, &g->request));
  }
  void* sizes = version >= 9 ? (void*)wide : (void*)g->sizes;
  return version >= 10
             ? COMMS_IMPL_NET_CALL(
                   call, "irecv",
                   (void*, int, void**, void*, int*, void**, void**, void**),
                   (ref->comm, g->count, g->data, sizes, g->tags, g->regions,
                    profilers, &g->request))
             : COMMS_IMPL_NET_CALL(
                   call, "irecv",
                   (void*, int, void**, void*, int*, void**, void**),
                   (ref->comm, g->count, g->data, sizes, g->tags, g->regions,
                    &g->request));
}

/* Listeners and connections. */

static inline comms_status comms_impl_net_listen(comms_call* call) {
  comms_impl_net_state* net = &comms_impl_net;
  comms_impl_net_ref* ref = &net->refs[call->ref];
  uint64_t handle[COMMS_IMPL_NET_HANDLE / 8] = {0};
  void* comm = NULL;
  if (ref->kind) return comms_error(call, "number %d is in use", call->ref);
  if (!comms_impl_net_start(call) ||
      !(net->version >= 11
            ? COMMS_IMPL_NET_CALL(call, "listen", (void*, int, void*, void**),
                                  (net->context, 0, handle, &comm))
            : COMMS_IMPL_NET_CALL(call, "listen", (int, void*, void**),
                                  (0, handle, &comm)))) {
    return COMMS_ERROR;
  }
  if (!comm)
    return comms_error(call, "%s listen succeeded but gave no listener",
                       net->options.owner);
  ref->kind = COMMS_IMPL_NET_LISTENER;
  ref->comm = comm;
  return comms_reply_with(call, handle, sizeof handle);
}

/* Returns NULL unless this is the first or a later step of such a connection.
 */
static inline comms_impl_net_ref* comms_impl_net_pending(
    comms_call* call, comms_impl_net_kind kind) {
  comms_impl_net_ref* ref = &comms_impl_net.refs[call->ref];
  if (!ref->kind) {
    ref->kind = kind;
    ref->deadline_ms = comms_impl_net_deadline(call);
  }
  if (ref->kind == kind && !ref->comm) return ref;
  comms_error(call, "number %d is in use", call->ref);
  return NULL;
}

static inline comms_status comms_impl_net_stepped(comms_call* call,
                                                  comms_impl_net_ref* ref,
                                                  int succeeded) {
  if (!succeeded) {
    free(ref->handle);
    memset(ref, 0, sizeof *ref);
    return COMMS_ERROR;
  }
  if (ref->comm) return COMMS_OK;
  return comms_impl_net_now_ms() < ref->deadline_ms
             ? COMMS_PENDING
             : comms_error(call, "timed out waiting for %s %s",
                           comms_impl_net.options.owner, call->impl->verb);
}

static inline comms_status comms_impl_net_connect(comms_call* call) {
  if (call->handle.size > COMMS_IMPL_NET_HANDLE) {
    return comms_error(call, "a handle has at most 128 bytes");
  }
  if (!comms_impl_net_start(call)) return COMMS_ERROR;
  comms_impl_net_ref* ref = comms_impl_net_pending(call, COMMS_IMPL_NET_SENDER);
  if (!ref) return COMMS_ERROR;
  if (!ref->handle) {
    ref->handle =
        (comms_impl_net_handle*)comms_impl_resize(NULL, sizeof *ref->handle);
    memset(ref->handle, 0, sizeof *ref->handle);
    memcpy(ref->handle->bytes, call->handle.data, call->handle.size);
  }
  return comms_impl_net_stepped(call, ref,
                                comms_impl_net_poll_connect(call, ref));
}

static inline comms_status comms_impl_net_accept(comms_call* call) {
  comms_impl_net_ref* listener = &comms_impl_net.refs[call->listener];
  void* device_comm = NULL;
  if (listener->kind != COMMS_IMPL_NET_LISTENER) {
    return comms_error(call, "there is no listener %d", call->listener);
  }
  comms_impl_net_ref* ref =
      comms_impl_net_pending(call, COMMS_IMPL_NET_RECEIVER);
  if (!ref) return COMMS_ERROR;
  return comms_impl_net_stepped(
      call, ref,
      COMMS_IMPL_NET_CALL(call, "accept", (void*, void**, void**),
                          (listener->comm, &ref->comm, &device_comm)));
}

/* The ABI cannot cancel a connect, so it gets the chance to end. */
static inline void comms_impl_net_wind_down(comms_call* call,
                                            comms_impl_net_ref* ref) {
  long long deadline = comms_impl_net_now_ms() + COMMS_IMPL_NET_WIND_DOWN_MS;
  for (; comms_impl_net_now_ms() < deadline; poll(NULL, 0, 1)) {
    if (!comms_impl_net_poll_connect(call, ref)) {
      ref->comm = NULL;
      return;
    }
    if (ref->comm) return;
  }
  fputs("gave up a pending connect\n", stderr);
  ref->handle->next = comms_impl_net.abandoned;
  comms_impl_net.abandoned = ref->handle;
  ref->handle = NULL;
}

static inline int comms_impl_net_deregister(comms_call* call,
                                            comms_impl_net_ref* ref) {
  return COMMS_IMPL_NET_CALL(call, "deregMr", (void*, void*),
                             (ref->comm, ref->region));
}

static inline comms_status comms_impl_net_close(comms_call* call) {
  static const char* const closers[] = {NULL, "closeListen", "closeSend",
                                        "closeRecv"};
  comms_impl_net_ref* ref = &comms_impl_net.refs[call->ref];
  if (ref->handle && !ref->comm) comms_impl_net_wind_down(call, ref);
  int succeeded = !ref->memory || comms_impl_net_deregister(call, ref);
  if (ref->comm) {
    succeeded &=
        COMMS_IMPL_NET_CALL(call, closers[ref->kind], (void*), (ref->comm));
  }
  /* After a failure the table may still write to it. */
  if (succeeded) free(ref->memory);
  free(ref->handle);
  memset(ref, 0, sizeof *ref);
  return succeeded ? COMMS_OK : COMMS_ERROR;
}

static inline comms_status comms_impl_net_finalize(comms_call* call) {
  comms_impl_net_state* net = &comms_impl_net;
  if (!net->started || *net->start_failure) return COMMS_OK;
  void* ending = net->context;
  net->started = !net->options.built_in;
  /* NCCL unloads a plugin with its last context, so the next begins first. */
  return (!net->started || comms_impl_net_init(call)) &&
                 COMMS_IMPL_NET_CALL(call, "finalize", (void*), (ending))
             ? COMMS_OK
             : COMMS_ERROR;
}

/* Transfers. A single write or read is a batch of one. */

static inline int comms_impl_net_size(const comms_call* call, int index) {
  return call->messages ? (int)call->messages[index].size : call->sizes[index];
}

/* Never 0, so that even an empty message lies inside the region. */
static inline size_t comms_impl_net_padded(int size) {
  return ((size_t)size / COMMS_IMPL_NET_ALIGNMENT + 1) *
         COMMS_IMPL_NET_ALIGNMENT;
}

static inline int comms_impl_net_register(comms_call* call,
                                          comms_impl_net_ref* ref) {
  enum { HOST_MEMORY_TYPE = 1 };
  size_t total = 0;
  for (int i = 0; i < call->count; i++)
    total += comms_impl_net_padded(comms_impl_net_size(call, i));
  char* memory = (char*)memset(comms_impl_resize(NULL, total), 0, total);
  ref->region = NULL;
  if (!COMMS_IMPL_NET_CALL(
          call, "regMr", (void*, void*, size_t, int, void**),
          (ref->comm, memory, total, HOST_MEMORY_TYPE, &ref->region))) {
    free(memory);
    return 0;
  }
  ref->memory = memory;
  return 1;
}

/* Fills the group with messages from the first on; returns the memory after. */
static inline char* comms_impl_net_fill(const comms_call* call, void* region,
                                        int first, int most, char* memory,
                                        comms_impl_net_group* g) {
  memset(g, 0, sizeof *g);
  for (int i = first; i < call->count && g->count < most; i++, g->count++) {
    int size = g->sizes[g->count] = comms_impl_net_size(call, i);
    g->data[g->count] = memory;
    g->regions[g->count] = region;
    g->tags[g->count] = call->tags ? call->tags[i] : 0;
    if (call->messages) memcpy(memory, call->messages[i].data, (size_t)size);
    memory += comms_impl_net_padded(size);
  }
  return memory;
}

/* The pauses of one wait grow, so that a poller neither spins nor lags. */
static inline int comms_impl_net_pause(comms_call* call, long long deadline,
                                       const char* awaited, int* pauses) {
  struct timespec pause = {0, *pauses < 32 ? 20000L << *pauses / 4 : 4000000L};
  if (comms_impl_net_now_ms() >= deadline) {
    comms_error(call, "timed out waiting for %s %s",
                comms_impl_net.options.owner, awaited);
    return 0;
  }
  ++*pauses;
  nanosleep(&pause, NULL);
  return 1;
}

static inline int comms_impl_net_test(comms_call* call, void* request,
                                      int* done, int* sizes) {
  return COMMS_IMPL_NET_CALL(call, "test", (void*, int*, int*),
                             (request, done, sizes));
}

/* Flushes a receive that is done, if asked to, and puts it into the answer. */
static inline int comms_impl_net_deliver(comms_call* call,
                                         comms_impl_net_ref* ref,
                                         comms_impl_net_group* g, int* sizes,
                                         long long deadline) {
  int any = 0, done = 0, pauses = 0;
  void* flush = NULL;
  for (int i = 0; i < g->count; i++) {
    if (sizes[i] < 0 || sizes[i] > g->sizes[i]) {
      comms_error(call, "%s test reported %d bytes in room for %d",
                  comms_impl_net.options.owner, sizes[i], g->sizes[i]);
      return 0;
    }
    any |= sizes[i];
  }
  if (call->flush && any &&
      !COMMS_IMPL_NET_CALL(
          call, "iflush", (void*, int, void**, int*, void**, void**),
          (ref->comm, g->count, g->data, sizes, g->regions, &flush))) {
    /* NCCL flushes only a GPU's memory. */
    comms_impl_net.refused_flush = !comms_impl_net.options.always_flush;
    return 0;
  }
  while (flush && !done) {
    if (!comms_impl_net_test(call, flush, &done, NULL) ||
        (!done && !comms_impl_net_pause(call, deadline, "iflush", &pauses))) {
      return 0;
    }
  }
  for (int i = 0; i < g->count; i++)
    comms_reply_message(call, g->data[i], (size_t)sizes[i]);
  return 1;
}

static inline int comms_impl_net_group_size(void) {
  int most = comms_impl_net.max_receives;
  return most >= 8 ? 8 : most >= 4 ? 4 : most >= 2 ? 2 : 1;
}

/* Posts requests in order, keeps a few in flight, and tests only the oldest. */
static inline int comms_impl_net_move(comms_call* call, comms_impl_net_ref* ref,
                                      int grouped) {
  comms_impl_net_group groups[COMMS_IMPL_NET_IN_FLIGHT * COMMS_IMPL_NET_GROUP];
  int sends = ref->kind == COMMS_IMPL_NET_SENDER;
  /* A sender must take as many requests for each receive of a group. */
  int most_open = COMMS_IMPL_NET_IN_FLIGHT *
                  (sends && call->tags ? comms_impl_net_group_size() : 1);
  int total = (call->count + grouped - 1) / grouped;
  long long deadline = comms_impl_net_deadline(call);
  char* memory = ref->memory;
  for (int filled = 0, posted = 0, finished = 0, pauses = 0;
       finished < total;) {
    if (posted < total && posted - finished < most_open) {
      comms_impl_net_group* next = &groups[posted % most_open];
      if (filled == posted) {
        memory = comms_impl_net_fill(call, ref->region, filled++ * grouped,
                                     grouped, memory, next);
      }
      if (!comms_impl_net_post(call, ref, next)) return 0;
      if (next->request) {
        posted++;
        continue;
      }
    }
    comms_impl_net_group* oldest = &groups[finished % most_open];
    int done = 0, sizes[COMMS_IMPL_NET_GROUP] = {0};
    if (finished < posted &&
        !comms_impl_net_test(call, oldest->request, &done, sizes))
      return 0;
    if (done ? !sends &&
                   !comms_impl_net_deliver(call, ref, oldest, sizes, deadline)
             : !comms_impl_net_pause(call, deadline, sends ? "isend" : "irecv",
                                     &pauses)) {
      return 0;
    }
    finished += done != 0;
    if (done) pauses = 0;
  }
  return 1;
}

static inline comms_status comms_impl_net_transfer(comms_call* call,
                                                   comms_impl_net_kind kind,
                                                   int grouped) {
  comms_impl_net_ref* ref = &comms_impl_net.refs[call->ref];
  if (ref->kind != kind || !ref->comm) {
    return comms_error(call, "%d is no connection that can %s", call->ref,
                       call->impl->verb);
  }
  if (ref->memory)
    return comms_error(call, "an earlier request has failed or is still open");
  if (!(comms_impl_net.memory_types & 1))
    return comms_unsupported(call, "the device does not take host memory");
  comms_impl_net.refused_flush = 0;
  /* A request cannot be cancelled, so after a failure its memory stays until
   * close. */
  if (!comms_impl_net_register(call, ref) ||
      !comms_impl_net_move(call, ref, grouped))
    return comms_impl_net.refused_flush ? COMMS_UNSUPPORTED : COMMS_ERROR;
  int succeeded = comms_impl_net_deregister(call, ref);
  free(ref->memory);
  ref->memory = NULL;
  return succeeded ? COMMS_OK : COMMS_ERROR;
}

static inline comms_status comms_impl_net_write_batch(comms_call* call) {
  return comms_impl_net_transfer(call, COMMS_IMPL_NET_SENDER, 1);
}

static inline comms_status comms_impl_net_read_batch(comms_call* call) {
  enum { CUDA_MEMORY_TYPE = 2 };
  int most = comms_impl_net.max_receives;
  if (call->tags && most < 2) {
    return comms_unsupported(
        call, "the device's maxRecvs is %d, so NCCL never groups receives",
        most);
  }
  if (call->flush && !comms_impl_net.options.always_flush &&
      !(comms_impl_net.memory_types & CUDA_MEMORY_TYPE)) {
    return comms_unsupported(
        call, "the device takes no CUDA memory, so NCCL never calls iflush");
  }
  int grouped = call->tags ? comms_impl_net_group_size() : 1;
  return comms_impl_net_transfer(call, COMMS_IMPL_NET_RECEIVER, grouped);
}

static inline comms_status comms_impl_net_write(comms_call* call) {
  comms_call batch = *call;
  batch.count = 1;
  batch.messages = &call->data;
  return comms_impl_net_write_batch(&batch);
}

static inline comms_status comms_impl_net_read(comms_call* call) {
  int size = (int)call->bytes;
  comms_call batch = *call;
  batch.count = 1;
  batch.sizes = &size;
  comms_status status = comms_impl_net_read_batch(&batch);
  if (status ==
      COMMS_OK) { /* a plain read answers without the frame's length */
    call->impl->reply_size -= 4;
    memmove(call->impl->reply, call->impl->reply + 4, call->impl->reply_size);
  }
  return status;
}

static inline void comms_use_nccl_net(comms_stack* stack, const void* table,
                                      int version) {
  comms_impl_net_state* net = &comms_impl_net;
  int has_more = stack->can && *stack->can;
  if (version < 6 || version > 12) {
    fprintf(stderr, "comms_nccl_net.h knows ABI v6 to v12, not v%d\n", version);
    exit(1);
  }
  net->table = table;
  net->options.owner = "the table's";
  net->options.log_name = "net";
  net->version = version;
  net->config[0] = -1; /* no traffic class */
  /* Outside transport scenarios, "deadline" would speak for the bootstrap. */
  snprintf(net->can, sizeof net->can, "%s%spolled,tags,flush%s",
           has_more ? stack->can : "", has_more ? "," : "",
           getenv("COMMS_TRANSPORT") ? ",deadline" : "");
  stack->can = net->can;
  stack->on_listen = comms_impl_net_listen;
  stack->on_connect = comms_impl_net_connect;
  stack->on_accept = comms_impl_net_accept;
  stack->on_write = comms_impl_net_write;
  stack->on_read = comms_impl_net_read;
  stack->on_close = comms_impl_net_close;
  stack->on_write_batch = comms_impl_net_write_batch;
  stack->on_read_batch = comms_impl_net_read_batch;
  stack->on_finalize = version >= 11 ? comms_impl_net_finalize : NULL;
}

#endif /* COMMS_NCCL_NET_H_ */
