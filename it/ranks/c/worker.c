#include "worker.h"

#include <errno.h>
#include <sys/eventfd.h>

#include "defects.h"
#include "failure.h"

static void* run(void* argument) {
  struct worker* worker = argument;
  worker->work(worker->argument);
  if (!defect("leave-keeps-listener")) acceptor_close(worker->acceptor);
  if (defect("leave-keeps-thread")) block_forever();
  return NULL;
}

int worker_start(struct worker* worker, union address* address,
                 struct acceptor_rules rules, void (*work)(void*),
                 void* argument) {
  *worker = (struct worker){.work = work, .argument = argument};
  worker->acceptor = acceptor_open(address, rules);
  if (!worker->acceptor) return -1;
  worker->limit = limit_in(NO_TIMEOUT, eventfd(0, EFD_CLOEXEC));
  if (worker->limit.cancel_fd < 0) {
    fail_errno("eventfd");
    if (defect("exhaustion-keeps-listener")) return -1;
  } else {
    errno = pthread_create(&worker->thread, NULL, run, worker);
    if (errno == 0) return 0;
    fail_errno("pthread_create");
  }
  close_fd(&worker->limit.cancel_fd);
  acceptor_close(worker->acceptor);
  return -1;
}

void worker_stop(struct worker* worker) {
  eventfd_write(worker->limit.cancel_fd, 1);
  if (defect("leave-keeps-thread")) {
    poll(NULL, 0, 20);  // a pause in place of the join
  } else {
    pthread_join(worker->thread, NULL);
  }
  if (!defect("leave-keeps-eventfd")) close_fd(&worker->limit.cancel_fd);
}
