// Objects that are made as the simulated GPU makes them, so that the kit can
// count them and refuse them.
#ifndef FIXTURE_GPU_H_
#define FIXTURE_GPU_H_

// The kind is device-memory, pinned-memory, stream or event.
int gpu_make(const char* kind, void** object);

// Takes NULL too, and sets *object to it.
void gpu_free(void** object);

#endif  // FIXTURE_GPU_H_
