// Compiles only while comms_rank.h has each public name of the release, with
// its type or value. Valid as C99 and as C++11. Lines are added, never changed.
#include "comms_rank.h"

#define MEMBER(owner, type, name) \
  type* owner##_has_##name(owner* it) { return &it->name; }
#define VALUE(name, value) typedef char name##_is_kept[name == value ? 1 : -1]

VALUE(COMMS_OK, 0);
VALUE(COMMS_ERROR, 1);
VALUE(COMMS_UNSUPPORTED, 2);
VALUE(COMMS_PENDING, 3);
VALUE(COMMS_REFS, 1024);

comms_stack (*named)(const char*) = comms_stack_named;
int (*serve)(const comms_stack*) = comms_serve;
unsigned char* (*reply)(comms_call*, size_t) = comms_reply;
comms_status (*reply_with)(comms_call*, const void*, size_t) = comms_reply_with;
comms_status (*fail)(comms_call*, const char*, ...) = comms_error;
comms_status (*decline)(comms_call*, const char*, ...) = comms_unsupported;
const char* (*value_of)(const comms_call*, const char*) = comms_value;

comms_status on_verb(comms_call* call) { return call ? COMMS_OK : COMMS_ERROR; }
comms_callback callback = on_verb;

MEMBER(comms_bytes, const unsigned char*, data)
MEMBER(comms_bytes, size_t, size)

MEMBER(comms_call, void*, context)
MEMBER(comms_call, int, timeout_ms)
MEMBER(comms_call, int, rank)
MEMBER(comms_call, int, size)
MEMBER(comms_call, comms_bytes, id)
MEMBER(comms_call, const char*, address)
MEMBER(comms_call, const int*, group)
MEMBER(comms_call, int, group_size)
MEMBER(comms_call, comms_bytes, data)
MEMBER(comms_call, int, peer)
MEMBER(comms_call, int, tag)
MEMBER(comms_call, size_t, bytes)
MEMBER(comms_call, comms_bytes, handle)
MEMBER(comms_call, int, ref)
MEMBER(comms_call, int, listener)

MEMBER(comms_stack, const char*, name)
MEMBER(comms_stack, const char*, version)
MEMBER(comms_stack, const char*, transports)
MEMBER(comms_stack, const char*, needs_rdma)
MEMBER(comms_stack, const char*, unavailable)
MEMBER(comms_stack, const char*, wire)
MEMBER(comms_stack, const char*, can)
MEMBER(comms_stack, void*, context)
MEMBER(comms_stack, comms_callback, on_root)
MEMBER(comms_stack, comms_callback, on_join)
MEMBER(comms_stack, comms_callback, on_allgather)
MEMBER(comms_stack, comms_callback, on_barrier)
MEMBER(comms_stack, comms_callback, on_leave)
MEMBER(comms_stack, comms_callback, on_send)
MEMBER(comms_stack, comms_callback, on_recv)
MEMBER(comms_stack, comms_callback, on_abort)
MEMBER(comms_stack, comms_callback, on_listen)
MEMBER(comms_stack, comms_callback, on_connect)
MEMBER(comms_stack, comms_callback, on_accept)
MEMBER(comms_stack, comms_callback, on_write)
MEMBER(comms_stack, comms_callback, on_read)
MEMBER(comms_stack, comms_callback, on_close)
MEMBER(comms_stack, comms_callback, on_check)
