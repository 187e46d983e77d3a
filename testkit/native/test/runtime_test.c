// Memory, streams and events. Refusals go to standard error, where the caller
// of this program checks them.
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "test/check.h"

enum { NON_BLOCKING = 1, MEBIBYTE = 1 << 20 };

int cuMemCreate(void** handle, size_t size, const int* properties,
                unsigned long long flags);
int cuMemRelease(void* handle);
int cuMemAddressReserve(void** address, size_t size, size_t alignment,
                        void* wish, unsigned long long flags);
int cuMemAddressFree(void* address, size_t size);
int cuMemMap(void* address, size_t size, size_t offset, void* handle,
             unsigned long long flags);
int cuMemUnmap(void* address, size_t size);
int cuMemRetainAllocationHandle(void** handle, void* address);
int hipExtLaunchKernel(void);
int cudaDeviceGetAttribute(int* value, int which, int device);
int hipDeviceGetAttribute(int* value, int which, int device);
int cudaGetDeviceProperties_v2(void* properties, int device);
int hipGetDevicePropertiesR0600(void* properties, int device);

static void each_object_shows_once_until_it_is_released(void) {
  static char own[100];
  void *device, *pinned, *stream, *event;
  CHECK(!cudaMalloc(&device, 10) && !cudaHostAlloc(&pinned, 10, 0) &&
        !cudaHostRegister(own, sizeof own, 0));
  CHECK(!cudaStreamCreateWithFlags(&stream, 0) && !cudaEventCreate(&event));
  CHECK(count_of("device-memory") == 1 && count_of("pinned-memory") == 2);
  CHECK(count_of("stream") == 1 && count_of("event") == 1);
  CHECK(!cudaFree(device) && !cudaFreeHost(pinned) && !cudaHostUnregister(own));
  CHECK(!cudaStreamDestroy(stream) && !cudaEventDestroy(event));
  CHECK(count_of("") == 0);
}

static void misuse_is_an_error_and_releases_nothing(void) {
  char bytes[11] = "";
  void *device, *stream;
  CHECK(!cudaMalloc(&device, 10) && !cudaStreamCreateWithFlags(&stream, 0));
  CHECK(cudaFreeHost(device) == INVALID_VALUE &&
        cudaFree((char*)device + 1) == INVALID_VALUE);
  CHECK(cudaMemcpy(device, bytes, sizeof bytes, 0) == INVALID_VALUE);
  CHECK(cudaEventDestroy(stream) == INVALID_HANDLE && count_of("") == 2);
  CHECK(cudaGetLastError() == INVALID_HANDLE && cudaGetLastError() == OK);
  CHECK(!cudaFree(device) && cudaFree(device) == INVALID_VALUE);
  CHECK(!cudaStreamDestroy(stream) &&
        cudaStreamSynchronize(stream) == INVALID_HANDLE);
}

static int memory_file_error;

int memfd_create(const char* name, unsigned flags) {
  if (!memory_file_error) return (int)syscall(SYS_memfd_create, name, flags);
  errno = memory_file_error;
  return -1;
}

static void a_memory_file_that_lacks_memory_is_out_of_memory(void) {
  void* object;
  memory_file_error = ENOMEM;
  int codes[] = {cudaMalloc(&object, 1), cudaHostAlloc(&object, 1, 0),
                 cudaEventCreate(&object),
                 cudaStreamCreateWithFlags(&object, 0)};
  for (int i = 0; i < 4; i++) CHECK(codes[i] == OUT_OF_MEMORY);
  memory_file_error = EPERM;
  CHECK(cudaEventCreate(&object) != OK);
  memory_file_error = 0;
  CHECK(cudaMalloc(&object, (size_t)1 << 50) == OUT_OF_MEMORY &&
        count_of("") == 0);
}

static void an_allocation_needs_no_descriptor(void) {
  struct rlimit usual;
  void* memory;
  getrlimit(RLIMIT_NOFILE, &usual);
  int first_free = dup(STDERR_FILENO);
  close(first_free);
  setrlimit(RLIMIT_NOFILE,
            &(struct rlimit){(rlim_t)first_free, usual.rlim_max});
  int refused = dup(STDERR_FILENO), code = cudaMalloc(&memory, 1);
  setrlimit(RLIMIT_NOFILE, &usual);
  CHECK(refused < 0 && code == OK && count_of("device-memory") == 1);
  CHECK(!cudaFree(memory));
}

static void the_device_has_real_limits_and_refuses_unknown_ones(void) {
  int value, properties[400];
  CHECK(!cudaDeviceGetAttribute(&value, 1, 0) && value == 1024);
  CHECK(!cudaDeviceGetAttribute(&value, 116, 0) && value == 0);
  CHECK(!hipDeviceGetAttribute(&value, 56, 0) && value == 1024);
  CHECK(cudaDeviceGetAttribute(&value, 9999, 0) == NOT_SUPPORTED);
  CHECK(hipDeviceGetAttribute(&value, 9999, 0) == NOT_SUPPORTED);
  memset(properties, 0xff, sizeof properties);
  CHECK(!cudaGetDeviceProperties_v2(properties, 0));
  CHECK(properties[308 / 4] == 32 && properties[320 / 4] == 1024);
  CHECK(properties[1028 / 4] == 0 && properties[1032 / 4] == -1);
  CHECK(!hipGetDevicePropertiesR0600(properties, 0));
  CHECK(properties[308 / 4] == 64 && properties[320 / 4] == 1024);
}

static void virtual_memory_lives_while_a_handle_or_a_mapping_does(void) {
  const int on_device[] = {1, 0, 1, 0};
  void *handle, *again, *address;
  CHECK(!cuMemCreate(&handle, 2 * MEBIBYTE, on_device, 0) &&
        !cuMemAddressReserve(&address, 2 * MEBIBYTE, 0, NULL, 0));
  CHECK(!cuMemMap(address, 2 * MEBIBYTE, 0, handle, 0) &&
        count_of("device-memory") == 1);
  strcpy(address, "kept");
  CHECK(!cuMemUnmap(address, 2 * MEBIBYTE) && count_of("device-memory") == 1);
  CHECK(!cuMemMap(address, 2 * MEBIBYTE, 0, handle, 0) &&
        !strcmp(address, "kept"));
  CHECK(!cuMemRetainAllocationHandle(&again, address) && again == handle);
  CHECK(!cuMemRelease(handle) && !cuMemRelease(handle) &&
        cuMemRelease(handle) == INVALID_VALUE);
  CHECK(cuMemAddressFree(address, 2 * MEBIBYTE) == INVALID_VALUE &&
        count_of("device-memory") == 1);
  CHECK(!cuMemUnmap(address, 2 * MEBIBYTE) && count_of("") == 0 &&
        !cuMemAddressFree(address, 2 * MEBIBYTE));
}

static void a_fill_with_zeros_covers_just_its_range(void) {
  char* memory;
  CHECK(!cudaMalloc((void**)&memory, 10000) &&
        !cudaMemsetAsync(memory, 1, 10000, NULL));
  CHECK(!cudaMemsetAsync(memory, 0, 9000, NULL) &&
        !cudaStreamSynchronize(NULL));
  for (int i = 0; i < 10000; i++) CHECK(memory[i] == (i >= 9000));
  CHECK(!cudaFree(memory));
}

static int gate[2];

static void await_gate(void* unused) { CHECK(read(gate[0], &unused, 1) == 1); }

static void* open_gate_soon(void* unused) {
  poll(NULL, 0, 50);
  CHECK(write(gate[1], "x", 1) == 1);
  return unused;
}

static void work_keeps_the_order_of_streams_and_events(void) {
  char text[] = "first", seen[sizeof text];
  void *one, *other, *event, *source, *target;
  CHECK(!cudaStreamCreateWithFlags(&one, NON_BLOCKING) &&
        !cudaStreamCreateWithFlags(&other, NON_BLOCKING));
  CHECK(!cudaEventCreate(&event) && !cudaMalloc(&source, sizeof text) &&
        !cudaMalloc(&target, sizeof text));
  CHECK(!cudaLaunchHostFunc(one, await_gate, NULL) &&
        !cudaMemcpyAsync(source, text, sizeof text, 0, one));
  strcpy(text, "later");
  CHECK(!cudaEventRecord(event, one) && !cudaStreamWaitEvent(other, event, 0));
  CHECK(!cudaMemcpyAsync(target, source, sizeof text, 0, other));
  CHECK(cudaEventQuery(event) == NOT_READY &&
        cudaStreamQuery(other) == NOT_READY);
  CHECK(!cudaStreamDestroy(one) && !cudaEventDestroy(event));
  open_gate_soon(NULL);
  CHECK(!cudaMemcpyAsync(seen, target, sizeof seen, 0, other) &&
        !strcmp(seen, "first"));
  CHECK(!cudaStreamDestroy(other) && !cudaFree(source) && !cudaFree(target));
}

static void the_default_stream_and_a_free_wait_for_other_work(void) {
  char seen = 0;
  void *stream, *memory;
  pthread_t opener;
  CHECK(!cudaStreamCreateWithFlags(&stream, 0) && !cudaMalloc(&memory, 1));
  CHECK(!cudaLaunchHostFunc(stream, await_gate, NULL) &&
        !cudaMemsetAsync(memory, 7, 1, stream));
  pthread_create(&opener, NULL, open_gate_soon, NULL);
  CHECK(!cudaMemcpy(&seen, memory, 1, 0) && seen == 7);
  pthread_join(opener, NULL);
  CHECK(!cudaLaunchHostFunc(stream, await_gate, NULL));
  pthread_create(&opener, NULL, open_gate_soon, NULL);
  CHECK(!cudaFree(memory) && cudaStreamQuery(stream) == OK &&
        !cudaStreamDestroy(stream));
  pthread_join(opener, NULL);
}

static void add_one(void* counter) { ++*(int*)counter; }

static void* use_everything(void* unused) {
  for (int round = 0; round < 100; round++) {
    void *stream, *event, *counter;
    int seen = 0;
    CHECK(!cudaStreamCreateWithFlags(&stream, (unsigned)round % 2) &&
          !cudaEventCreate(&event) && !cudaMalloc(&counter, sizeof seen));
    for (int i = 0; i < 5; i++)
      CHECK(!cudaLaunchHostFunc(stream, add_one, counter));
    CHECK(!cudaEventRecord(event, stream) &&
          !cudaStreamWaitEvent(NULL, event, 0));
    CHECK(!cudaMemcpy(&seen, counter, sizeof seen, 0) && seen == 5);
    CHECK(!cudaStreamDestroy(stream) && !cudaEventDestroy(event) &&
          !cudaFree(counter));
  }
  return unused;
}

static void threads_share_the_gpu(void) {
  pthread_t threads[4];
  for (int i = 0; i < 4; i++)
    pthread_create(&threads[i], NULL, use_everything, NULL);
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  CHECK(count_of("") == 0);
}

static void what_is_not_served_is_refused(void) {
  int (*function)(void), device = 0;
  CHECK(!cudaGetDriverEntryPoint("cuMulticastCreate", &function, 0, NULL) &&
        function() == NOT_SUPPORTED);
  CHECK(hipExtLaunchKernel() == NOT_SUPPORTED);
  setenv("COMMS_LOCAL_SIZE", "2", 1);
  CHECK(cudaSetDevice(2) == INVALID_DEVICE && !cudaSetDevice(1) &&
        !cudaGetDevice(&device) && device == 1);
  CHECK(cudaSetDevice(0) == NOT_SUPPORTED);
}

int main(void) {
  CHECK(pipe(gate) == 0);
  RUN(each_object_shows_once_until_it_is_released);
  RUN(misuse_is_an_error_and_releases_nothing);
  RUN(a_memory_file_that_lacks_memory_is_out_of_memory);
  RUN(an_allocation_needs_no_descriptor);
  RUN(the_device_has_real_limits_and_refuses_unknown_ones);
  RUN(virtual_memory_lives_while_a_handle_or_a_mapping_does);
  RUN(a_fill_with_zeros_covers_just_its_range);
  RUN(work_keeps_the_order_of_streams_and_events);
  RUN(the_default_stream_and_a_free_wait_for_other_work);
  RUN(threads_share_the_gpu);
  RUN(what_is_not_served_is_refused);
  return 0;
}
