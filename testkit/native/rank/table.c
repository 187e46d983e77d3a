#include "rank/table.h"

#include "comms_nccl_net.h"

void table_use_own(comms_stack* stack, const void* table, int abi,
                   const char* owner, char* last_warning) {
  comms_use_nccl_net(stack, table, abi);
  comms_impl_net.options = (comms_impl_net_options){
      owner, "net", last_warning, .always_flush = 0, .built_in = 1};
}

void table_use_plugin(comms_stack* stack, const void* table, int abi,
                      bool always_flush) {
  comms_use_nccl_net(stack, table, abi);
  comms_impl_net.options = (comms_impl_net_options){
      "the plugin's", "plugin", NULL, always_flush, .built_in = 0};
}

const char* table_start(bool* has_no_device) {
  comms_impl_request request = {0};
  comms_call call = {.impl = &request};
  comms_impl_net_start(&call);
  *has_no_device = comms_impl_net.has_no_device;
  // What fails after that is no matter of settings, and fails the scenarios.
  return comms_impl_net.has_counted_devices ? NULL
                                            : comms_impl_net.start_failure;
}

void calls_start(void) { comms_impl_calls_start(); }

void call_enter(const char* owner, const char* name) {
  comms_impl_calls_enter(owner, name);
}

void call_leave(void) { comms_impl_calls_leave(); }
