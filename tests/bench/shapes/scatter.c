/* Updates of a table at places that a hash picks. */
#ifndef N
#define N 200000000
#endif
#ifndef SIZE
#define SIZE 16384
#endif
int table[SIZE];

void kernel(void) {
  for (long i = 0; i < N; i++) table[(i * 2654435761 >> 7) & (SIZE - 1)]++;
}
