#include "gpu/calls.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

extern const gpu_call __start_gpu_calls[] __attribute__((visibility("hidden")));
extern const gpu_call __stop_gpu_calls[] __attribute__((visibility("hidden")));

static _Thread_local int last_error;

elf_function gpu_served(const char* name) {
  for (const gpu_call* call = __start_gpu_calls; call < __stop_gpu_calls;
       call++) {
    if (!strcmp(call->name, name)) return call->function;
  }
  return NULL;
}

int gpu_result(int code) {
  if (code != GPU_OK && code != GPU_NOT_READY) last_error = code;
  return code;
}

// One write, so that no other thread's output tears the line.
static int report(const char* start, const char* format, va_list arguments) {
  char text[900], line[1024];
  vsnprintf(text, sizeof text, format, arguments);
  int length = snprintf(line, sizeof line, "@comms-error %s%s\n", start, text);
  if (write(STDERR_FILENO, line, (size_t)length) < 0) abort();
  return gpu_result(GPU_NOT_SUPPORTED);
}

int gpu_unserved(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int code = report("the simulated GPU does not serve ", format, arguments);
  va_end(arguments);
  return code;
}

int gpu_trouble(const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int code = report("", format, arguments);
  va_end(arguments);
  return code;
}

int comms_gpu_unserved(const char* call) { return gpu_unserved("%s", call); }

void* gpu_heap(size_t bytes) {
  void* memory = calloc(1, bytes ? bytes : 1);
  if (!memory) {
    gpu_trouble("the simulated GPU has no memory for its own records");
    _exit(1);
  }
  return memory;
}

// Listed, or a leak checker would report those that only code points to.
char* gpu_copy_of(const char* text) {
  static struct copy {
    struct copy* next;
    char text[];
  } * copies;
  struct copy* fresh = gpu_heap(sizeof *fresh + strlen(text) + 1);
  fresh->next = __atomic_exchange_n(&copies, fresh, __ATOMIC_RELAXED);
  return strcpy(fresh->text, text);
}

static int peek_at_last_error(void) { return last_error; }
SERVE_CUDA_AND_HIP(PeekAtLastError, peek_at_last_error);

static int get_last_error(void) {
  int code = last_error;
  last_error = GPU_OK;
  return code;
}
SERVE_CUDA_AND_HIP(GetLastError, get_last_error);

static const char* error_string(int code) {
  switch (code) {
    case GPU_OK:
      return "no error";
    case GPU_INVALID_VALUE:
      return "invalid argument";
    case GPU_OUT_OF_MEMORY:
      return "out of memory";
    case GPU_INVALID_DEVICE:
      return "invalid device ordinal";
    case GPU_INVALID_HANDLE:
      return "invalid resource handle";
    case GPU_NOT_READY:
      return "device not ready";
    case GPU_LAUNCH_FAILED:
      return "the simulated GPU could not run a kernel";
    case GPU_NOT_SUPPORTED:
      return "not served by the simulated GPU";
    default:
      return "unknown error";
  }
}
SERVE_CUDA_AND_HIP(GetErrorString, error_string);
SERVE_CUDA_AND_HIP(GetErrorName, error_string);

static int driver_error_string(int code, const char** text) {
  *text = error_string(code);
  return GPU_OK;
}
SERVE(cuGetErrorString, driver_error_string);
SERVE(cuGetErrorName, driver_error_string);
