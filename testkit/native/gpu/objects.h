// What a program can leak on a GPU. Each object is a mapping of a memory file
// named "comms-gpu:KIND", so the kit counts them, and fails the making of one,
// from outside.
#ifndef GPU_OBJECTS_H_
#define GPU_OBJECTS_H_

#include <stdbool.h>
#include <stddef.h>

typedef enum gpu_kind {
  GPU_DEVICE_MEMORY,
  GPU_PINNED_MEMORY,
  GPU_STREAM,
  GPU_EVENT
} gpu_kind;

// The call that must release it.
typedef enum gpu_release {
  GPU_BY_FREE,
  GPU_BY_UNREGISTER,
  GPU_BY_HANDLE
} gpu_release;

typedef struct gpu_object {
  gpu_kind kind;
  gpu_release release;
  char* start;  // the program's view of it
  size_t size;
  char* mapping;   // differs from start for memory that the program registered
  int references;  // of virtual memory: its handles, and its mapping
  bool mapped;
  struct gpu_object* next;
} gpu_object;

// Guards the objects. All functions below need it.
void gpu_lock_objects(void);
void gpu_unlock_objects(void);

// NULL if there is no memory, or after any other trouble has been reported.
gpu_object* gpu_make(gpu_kind kind, gpu_release release, size_t size);
void gpu_destroy(gpu_object* object);

// NULL if there is none.
gpu_object* gpu_containing(const void* address);
gpu_object* gpu_starting_at(const void* address, gpu_kind kind,
                            gpu_release release);
gpu_object* gpu_with_handle(const void* handle);

size_t gpu_bytes_of(gpu_kind kind);

#endif
