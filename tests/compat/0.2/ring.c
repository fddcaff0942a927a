/* Each rank sends 1000 doubles to the next, and all add up what they got. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
  static double out[1000], in[1000];
  int rank, size;
  double total;
  MPI_Status status;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  out[0] = rank + 1;
  MPI_Sendrecv(out, 1000, MPI_DOUBLE, (rank + 1) % size, 7, in, 1000, MPI_DOUBLE, MPI_ANY_SOURCE,
               MPI_ANY_TAG, MPI_COMM_WORLD, &status);
  MPI_Allreduce(in, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
  if (rank == 0) printf("total %.0f from %d tag %d\n", total, status.MPI_SOURCE, status.MPI_TAG);
  MPI_Finalize();
}
