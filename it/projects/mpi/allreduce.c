// An MPI test that knows nothing of comms. Build it with mpicc, and run it with
// -Dcomms.launcher='mpirun -n {WORLD_SIZE} ./allreduce'.
#include <mpi.h>
#include <stdio.h>

int main(int count, char** words) {
  int rank, size, wrong = 0;
  MPI_Init(&count, &words);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  for (int round = 0; round < 50; round++) {
    int sum;
    MPI_Allreduce(&round, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    wrong += sum != round * size;
  }
  char host[MPI_MAX_PROCESSOR_NAME];
  int length;
  MPI_Get_processor_name(host, &length);
  printf("rank %d of %d on %s: %d wrong sums\n", rank, size, host, wrong);
  MPI_Finalize();
  return wrong > 0;
}
