// A rank program around a table of the net plugin ABI, which it links.
#include "comms_nccl_net.h"

#ifdef __cplusplus
extern "C" {
#endif
extern const void* TABLE[];
#ifdef __cplusplus
}
#endif

int main(void) {
  comms_stack stack = comms_stack_named("table");
  stack.can = "cookie";
  stack.transport_wire = "nccl";
  comms_use_nccl_net(&stack, TABLE, ABI);
  return comms_serve(&stack);
}
