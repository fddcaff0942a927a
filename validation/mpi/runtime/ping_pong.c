// The one-way time of messages of several sizes between two ranks: "size BYTES SECONDS" a line.
// Other work only ever adds time, so each is the least of many batches.
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { largest = 8 << 20, batches = 15 };

int main(int count, char** arguments) {
  int rank;
  MPI_Init(&count, &arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  char* buffer = malloc(largest);
  memset(buffer, 1, largest);
  for (int bytes = 8; bytes <= largest; bytes *= 4) {
    const int trips = bytes > 65536 ? 1 : 20;
    double least = 1e9;
    for (int batch = 0; batch < batches; ++batch) {
      const double start = MPI_Wtime();
      for (int turn = 0; turn < 2 * trips; ++turn) {
        if (turn % 2 == rank) {
          MPI_Send(buffer, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
        } else {
          MPI_Recv(buffer, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
      }
      const double each = (MPI_Wtime() - start) / (2 * trips);
      if (each < least) least = each;
    }
    if (rank == 0) printf("size %d %.9e\n", bytes, least);
  }
  free(buffer);
  return MPI_Finalize();
}
