// Streams and events. A handle is the address of its object, which holds a
// point: a stream's queue, or what an event has recorded.
#include "gpu/streams.h"

#include "gpu/calls.h"
#include "gpu/objects.h"

enum { NON_BLOCKING = 1, LAST_DEFAULT_STREAM = 2 };

typedef struct host_call {
  gpu_work work;
  void (*function)(void*);
  void* argument;
} host_call;

static int make(gpu_kind kind, gpu_point point, void** handle) {
  gpu_lock_objects();
  gpu_object* object = gpu_make(kind, GPU_BY_FREE, sizeof point);
  if (object) *(gpu_point*)(*handle = object->start) = point;
  gpu_unlock_objects();
  return gpu_result(object ? GPU_OK : GPU_OUT_OF_MEMORY);
}

typedef enum access { READ, WRITE, READ_AND_DESTROY } access;

static int use(gpu_kind kind, void* handle, access how, gpu_point* point) {
  gpu_lock_objects();
  gpu_object* object = gpu_starting_at(handle, kind, GPU_BY_FREE);
  if (object && how == WRITE) *(gpu_point*)handle = *point;
  if (object) *point = *(gpu_point*)handle;
  if (object && how == READ_AND_DESTROY) gpu_destroy(object);
  gpu_unlock_objects();
  return gpu_result(object ? GPU_OK : GPU_INVALID_HANDLE);
}

gpu_queue* gpu_queue_of(void* stream) {
  gpu_point point;
  if ((uintptr_t)stream <= LAST_DEFAULT_STREAM) return gpu_default_queue();
  return use(GPU_STREAM, stream, READ, &point) ? NULL : point.queue;
}

static int create_stream_with_flags(void** stream, unsigned flags) {
  gpu_queue* queue = gpu_queue_open(!(flags & NON_BLOCKING));
  if (!queue) return gpu_result(GPU_OUT_OF_MEMORY);
  int code = make(GPU_STREAM, (gpu_point){queue, 0}, stream);
  if (code) gpu_queue_close(queue);
  return code;
}
SERVE_CUDA_AND_HIP(StreamCreateWithFlags, create_stream_with_flags);
// All streams have one priority, so the last argument says nothing.
SERVE_CUDA_AND_HIP(StreamCreateWithPriority, create_stream_with_flags);

static int create_stream(void** stream) {
  return create_stream_with_flags(stream, 0);
}
SERVE_CUDA_AND_HIP(StreamCreate, create_stream);

static int priority_range(int* least, int* greatest) {
  if (least) *least = 0;
  if (greatest) *greatest = 0;
  return GPU_OK;
}
SERVE_CUDA_AND_HIP(DeviceGetStreamPriorityRange, priority_range);

static int destroy_stream(void* stream) {
  gpu_point point;
  int code = use(GPU_STREAM, stream, READ_AND_DESTROY, &point);
  if (!code) gpu_queue_close(point.queue);
  return code;
}
SERVE_CUDA_AND_HIP(StreamDestroy, destroy_stream);

static int synchronize_stream(void* stream) {
  gpu_queue* queue = gpu_queue_of(stream);
  return gpu_result(queue ? gpu_await(gpu_end_of(queue)) : GPU_INVALID_HANDLE);
}
SERVE_CUDA_AND_HIP(StreamSynchronize, synchronize_stream);

static int query_stream(void* stream) {
  gpu_queue* queue = gpu_queue_of(stream);
  return gpu_result(queue ? gpu_query(gpu_end_of(queue)) : GPU_INVALID_HANDLE);
}
SERVE_CUDA_AND_HIP(StreamQuery, query_stream);

static int stream_id(void* stream, unsigned long long* id) {
  *id = (uintptr_t)gpu_queue_of(stream);
  return gpu_result(*id ? GPU_OK : GPU_INVALID_HANDLE);
}
SERVE_CUDA_AND_HIP(StreamGetId, stream_id);

static int synchronize_device(void) { return gpu_result(gpu_await_all()); }
SERVE_CUDA_AND_HIP(DeviceSynchronize, synchronize_device);

// No stream is ever captured, since the calls that begin a capture are not
// served. The later arguments are written only during one.
static int capture_status(void* stream, int* status) {
  *status = 0;
  return gpu_result(gpu_queue_of(stream) ? GPU_OK : GPU_INVALID_HANDLE);
}
SERVE_CUDA_AND_HIP(StreamIsCapturing, capture_status);
SERVE_CUDA_AND_HIP(StreamGetCaptureInfo, capture_status);
SERVE_CUDA_AND_HIP(StreamGetCaptureInfo_v2, capture_status);
SERVE(cudaStreamGetCaptureInfo_v3, capture_status);

static int exchange_capture_mode(int* mode) {
  static _Thread_local int current;
  int before = current;
  current = *mode;
  *mode = before;
  return GPU_OK;
}
SERVE_CUDA_AND_HIP(ThreadExchangeStreamCaptureMode, exchange_capture_mode);

static gpu_progress advance_host_call(gpu_work* work) {
  host_call* call = (host_call*)work;
  call->function(call->argument);
  return GPU_DONE;
}

int gpu_call_in_order(void* stream, void (*function)(void*), void* argument) {
  gpu_queue* queue = gpu_queue_of(stream);
  if (!queue) return gpu_result(GPU_INVALID_HANDLE);
  host_call* call = gpu_heap(sizeof *call);
  *call = (host_call){{advance_host_call, NULL}, function, argument};
  gpu_enqueue(queue, &call->work);
  return GPU_OK;
}
SERVE_CUDA_AND_HIP(LaunchHostFunc, gpu_call_in_order);

// No flag matters: an event's time is not served, nor its use by another
// process.
static int create_event(void** event) {
  return make(GPU_EVENT, (gpu_point){NULL, 0}, event);
}
SERVE_CUDA_AND_HIP(EventCreate, create_event);
SERVE_CUDA_AND_HIP(EventCreateWithFlags, create_event);

static int destroy_event(void* event) {
  gpu_point point;
  return use(GPU_EVENT, event, READ_AND_DESTROY, &point);
}
SERVE_CUDA_AND_HIP(EventDestroy, destroy_event);

static int record_event(void* event, void* stream) {
  gpu_queue* queue = gpu_queue_of(stream);
  if (!queue) return gpu_result(GPU_INVALID_HANDLE);
  gpu_point point = gpu_end_of(queue);
  return use(GPU_EVENT, event, WRITE, &point);
}
SERVE_CUDA_AND_HIP(EventRecord, record_event);

static int query_event(void* event) {
  gpu_point point;
  int code = use(GPU_EVENT, event, READ, &point);
  return code ? code : gpu_result(gpu_query(point));
}
SERVE_CUDA_AND_HIP(EventQuery, query_event);

static int synchronize_event(void* event) {
  gpu_point point;
  int code = use(GPU_EVENT, event, READ, &point);
  return code ? code : gpu_result(gpu_await(point));
}
SERVE_CUDA_AND_HIP(EventSynchronize, synchronize_event);

static int wait_for_event(void* stream, void* event) {
  gpu_point point;
  gpu_queue* queue = gpu_queue_of(stream);
  if (!queue || use(GPU_EVENT, event, READ, &point))
    return gpu_result(GPU_INVALID_HANDLE);
  gpu_enqueue_wait(queue, point);
  return GPU_OK;
}
SERVE_CUDA_AND_HIP(StreamWaitEvent, wait_for_event);
