// A plain program that calls NCCL or RCCL itself, and checks what it gets. It
// declares what it uses, so that it needs no header of CUDA or ROCm.
//
//   collectives            all that the simulated GPU serves
//   collectives init       only makes and destroys a communicator
//   collectives WHAT       half or max: something that is not served
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef GPU_IS_hip
#define GPU(name) hip##name
#else
#define GPU(name) cuda##name
#endif

enum { INT8 = 0, INT32 = 2, INT64 = 4, HALF = 6, FLOAT = 7, DOUBLE = 8 };
enum { SUM = 0, MAX = 2 };

typedef struct {
  char bytes[128];
} unique_id;

int GPU(SetDevice)(int device);
int GPU(Malloc)(void** pointer, size_t size);
int GPU(Free)(void* pointer);
int GPU(StreamCreate)(void** stream);
int GPU(StreamSynchronize)(void* stream);
int ncclGetUniqueId(unique_id* id);
int ncclCommInitRank(void** comm, int size, unique_id id, int rank);
int ncclCommDestroy(void* comm);
int ncclGroupStart(void);
int ncclGroupEnd(void);
int ncclAllReduce(const void* in, void* out, size_t count, int type, int op,
                  void* comm, void* stream);
int ncclReduceScatter(const void* in, void* out, size_t count, int type, int op,
                      void* comm, void* stream);
int ncclReduce(const void* in, void* out, size_t count, int type, int op,
               int root, void* comm, void* stream);
int ncclAllGather(const void* in, void* out, size_t count, int type, void* comm,
                  void* stream);
int ncclBroadcast(const void* in, void* out, size_t count, int type, int root,
                  void* comm, void* stream);
int ncclSend(const void* in, size_t count, int type, int peer, void* comm,
             void* stream);
int ncclRecv(void* out, size_t count, int type, int peer, void* comm,
             void* stream);

#define CHECK(condition)                                    \
  if (!(condition)) {                                       \
    fprintf(stderr, "line %d: %s\n", __LINE__, #condition); \
    exit(1);                                                \
  }

enum { MOST = 100003, GROUPED = 100 };

static int rank, size;
static void *comm, *stream, *in, *out;

static int value(int of_rank, size_t index) {
  return (int)(index % 23) + of_rank - 9;
}

static int sum(size_t index) {
  return size * value(0, index) + size * (size - 1) / 2;
}

static void put(int type, size_t index, int number) {
  if (type == INT8) ((signed char*)in)[index] = (signed char)number;
  if (type == INT32) ((int*)in)[index] = number;
  if (type == INT64) ((long*)in)[index] = number;
  if (type == FLOAT) ((float*)in)[index] = (float)number;
  if (type == DOUBLE) ((double*)in)[index] = number;
}

static double got(int type, size_t index) {
  return type == INT8    ? ((signed char*)out)[index]
         : type == INT32 ? ((int*)out)[index]
         : type == INT64 ? (double)((long*)out)[index]
         : type == FLOAT ? ((float*)out)[index]
                         : ((double*)out)[index];
}

static void prepare(int type, size_t count) {
  for (size_t i = 0; i < count; i++) put(type, i, value(rank, i));
  memset(out, 0x55, count * 8);
}

static void finish(int result) {
  CHECK(result == 0 && GPU(StreamSynchronize)(stream) == 0);
}

static void collectives(int type, size_t count) {
  size_t all = count * (size_t)size;
  int root = size / 2;
  prepare(type, all);
  finish(ncclAllReduce(in, out, count, type, SUM, comm, stream));
  for (size_t i = 0; i < count; i++) CHECK(got(type, i) == sum(i));
  prepare(type, all);
  finish(ncclReduceScatter(in, out, count, type, SUM, comm, stream));
  for (size_t i = 0; i < count; i++)
    CHECK(got(type, i) == sum((size_t)rank * count + i));
  prepare(type, all);
  finish(ncclReduce(in, out, count, type, SUM, root, comm, stream));
  for (size_t i = 0; i < count && rank == root; i++)
    CHECK(got(type, i) == sum(i));
  prepare(type, all);
  finish(ncclAllGather(in, out, count, type, comm, stream));
  for (size_t i = 0; i < all; i++)
    CHECK(got(type, i) == value((int)(i / count), i % count));
  prepare(type, all);
  finish(ncclBroadcast(in, out, count, type, root, comm, stream));
  for (size_t i = 0; i < count; i++) CHECK(got(type, i) == value(root, i));
}

// With itself too.
static void all_to_all(size_t count) {
  prepare(INT32, count * (size_t)size);
  ncclGroupStart();
  for (int peer = 0; peer < size; peer++) {
    ncclSend((int*)in + (size_t)peer * count, count, INT32, peer, comm, stream);
    ncclRecv((int*)out + (size_t)peer * count, count, INT32, peer, comm,
             stream);
  }
  finish(ncclGroupEnd());
  for (size_t i = 0; i < count * (size_t)size; i++) {
    CHECK(got(INT32, i) ==
          value((int)(i / count), (size_t)rank * count + i % count));
  }
}

// More work than fits into a kernel's arguments.
static void many_in_one_group(void) {
  prepare(FLOAT, GROUPED);
  ncclGroupStart();
  for (int i = 0; i < GROUPED; i++)
    ncclAllReduce((float*)in + i, (float*)out + i, 1, FLOAT, SUM, comm, stream);
  finish(ncclGroupEnd());
  for (size_t i = 0; i < GROUPED; i++) CHECK(got(FLOAT, i) == sum(i));
}

static void everything(void) {
  const int types[] = {INT8, INT32, INT64, FLOAT, DOUBLE};
  for (int i = 0; i < 5; i++)
    collectives(types[i], i % 3 == 0 ? MOST : 1 + 500 * (size_t)(i - 1));
  all_to_all(3);
  all_to_all(MOST);
  many_in_one_group();
}

int main(int count, char** arguments) {
  const char* what = count > 1 ? arguments[1] : "";
  char address[256];
  unique_id id;
  rank = atoi(
      getenv(getenv("OMPI_COMM_WORLD_RANK") ? "OMPI_COMM_WORLD_RANK" : "RANK"));
  size = atoi(getenv("WORLD_SIZE"));
  snprintf(address, sizeof address, "%s:%s", getenv("MASTER_ADDR"),
           getenv("MASTER_PORT"));
  setenv("NCCL_COMM_ID", address, 1);
  const char* place = getenv("OMPI_COMM_WORLD_LOCAL_RANK");
  CHECK(GPU(SetDevice)(atoi(place ? place : getenv("LOCAL_RANK"))) == 0);
  CHECK(ncclGetUniqueId(&id) == 0 &&
        ncclCommInitRank(&comm, size, id, rank) == 0);
  CHECK(GPU(StreamCreate)(&stream) == 0);
  CHECK(GPU(Malloc)(&in, MOST * 8 * (size_t)size) == 0 &&
        GPU(Malloc)(&out, MOST * 8 * (size_t)size) == 0);
  if (!*what) everything();
  if (!strcmp(what, "half"))
    finish(ncclAllReduce(in, out, 1, HALF, SUM, comm, stream));
  if (!strcmp(what, "max"))
    finish(ncclAllReduce(in, out, 1, FLOAT, MAX, comm, stream));
  CHECK(GPU(Free)(in) == 0 && GPU(Free)(out) == 0 &&
        ncclCommDestroy(comm) == 0);
  return 0;
}
