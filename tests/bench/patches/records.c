/* A search reads one field of each record on the heap. */
#include <stdio.h>
#include <stdlib.h>
#define N 3000000
typedef struct { long key; long payload[7]; } Record;
static long count(const Record *table, long wanted) {
  long found = 0;
  for (int i = 0; i < N; i++) found += table[i].key == wanted;
  return found;
}
int main(void) {
  Record *records = malloc(N * sizeof(Record));
  for (int i = 0; i < N; i++) records[i].key = records[i].payload[0] = i % 100;
  long all = 0;
  for (int wanted = 0; wanted < 50; wanted++) all += count(records, wanted);
  printf("%ld %ld\n", all, records[3].payload[0]);
  free(records);
}
