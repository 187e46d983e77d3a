// Gloo as a rank program: rendezvous through a file store, then a TCP mesh.
#include <gloo/allgather.h>
#include <gloo/barrier.h>
#include <gloo/rendezvous/context.h>
#include <gloo/rendezvous/file_store.h>
#include <gloo/transport/tcp/device.h>

#include <chrono>
#include <memory>
#include <string>

#include "comms_rank.h"

namespace {

std::shared_ptr<gloo::rendezvous::Context> job;

std::string Variable(const char* name) {
  const char* value = getenv(name);
  if (!value) throw std::runtime_error(std::string(name) + " is not set");
  return value;
}

// The job's id is the name of a new directory for the store.
comms_status Root(comms_call* call) {
  std::string store = Variable("COMMS_SHARED_DIR") + "/storeXXXXXX";
  if (!mkdtemp(store.data())) return comms_error(call, "%s", strerror(errno));
  return comms_reply_with(call, store.data(), store.size());
}

comms_status Join(comms_call* call) {
  gloo::rendezvous::FileStore store(
      std::string(call->id.data, call->id.data + call->id.size));
  gloo::transport::tcp::attr address(Variable("COMMS_ADDRESS").c_str());
  auto device = gloo::transport::tcp::CreateDevice(address);
  job = std::make_shared<gloo::rendezvous::Context>(call->rank, call->size);
  job->setTimeout(std::chrono::milliseconds(call->timeout_ms));
  job->connectFullMesh(store, device);
  return COMMS_OK;
}

comms_status AllGather(comms_call* call) {
  size_t total = call->data.size * call->size;
  gloo::AllgatherOptions options(job);
  options.setInput(const_cast<unsigned char*>(call->data.data),
                   call->data.size);
  options.setOutput(comms_reply(call, total), total);
  options.setTimeout(std::chrono::milliseconds(call->timeout_ms));
  gloo::allgather(options);
  return COMMS_OK;
}

comms_status Barrier(comms_call* call) {
  gloo::BarrierOptions options(job);
  options.setTimeout(std::chrono::milliseconds(call->timeout_ms));
  gloo::barrier(options);
  return COMMS_OK;
}

comms_status Leave(comms_call*) {
  job.reset();
  return COMMS_OK;
}

}  // namespace

int main() {
  // No "deadline": the file store waits 30 s whatever the timeout is.
  comms_stack stack = comms_stack_named("gloo");
  stack.on_root = Root;
  stack.on_join = Join;
  stack.on_allgather = AllGather;
  stack.on_barrier = Barrier;
  stack.on_leave = Leave;
  return comms_serve(&stack);
}
