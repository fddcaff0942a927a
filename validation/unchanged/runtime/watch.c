/* Is loaded into a user's own program, to guard the user's files and to time it: from its start to
   its end, but for MPI_Init and MPI_Finalize. Each process leaves a report in $LOOPCAST_SCRATCH.
   With COUNTS, it also times every MPI call and counts the sends, which slows them a little. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <locale.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static volatile int paused;
static double began_s, excluded_s, communicate_s;
static int rank, ranks = 1;
static struct { double messages, bytes; } *sent;
static pid_t process;
/* The program sets this if it has policies, whose decisions it then prints. */
void (*loopcast_reporter)(FILE *);

static double now_s(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + 1e-9 * time.tv_nsec;
}

/* Some programs rely on their first blocks being zero, as they are without this library. So what it
   frees is zeroed, and it keeps the small blocks that malloc caches, which never are: up to 7 of
   each size. */
static void clean_heap(void) {
  mallopt(M_PERTURB, 0);
  for (size_t bytes = 24; bytes <= 1032; bytes += 16)
    for (int block = 0; block < 7; block++) {
      void *volatile kept = malloc(bytes);
      (void)kept;
    }
}

__attribute__((constructor)) static void begin(void) {
  mallopt(M_PERTURB, 0x100); /* Only the low byte is written. */
  void *guard = dlmopen(LM_ID_NEWLM, getenv("LOOPCAST_GUARD"), RTLD_NOW);
  struct dl_find_object library;
  if (guard == NULL || _dl_find_object(dlsym(RTLD_NEXT, "fopen"), &library) != 0) {
    fprintf(stderr, "the files cannot be guarded: %s\n", dlerror());
    _exit(1);
  }
  void (*start)(const char *, void *, void *, volatile int *) = dlsym(guard, "loopcast_guard");
  start(getenv("LOOPCAST_SCRATCH"), library.dlfo_map_start, library.dlfo_map_end, &paused);
  /* What the program starts in its turn is guarded, but is not timed. */
  if (getenv("LOOPCAST_WATCHED") == NULL) process = getpid();
  setenv("LOOPCAST_WATCHED", "1", 1);
  clean_heap();
  began_s = now_s();
}

/* What came before was only preparation. */
void loopcast_restart(void) { began_s = now_s(); }

__attribute__((destructor)) static void end(void) {
  const double time_s = now_s() - began_s - excluded_s;
  char path[4200];
  if (getpid() != process) return;
  paused = 1;
  snprintf(path, sizeof path, "%s/report-%d", getenv("LOOPCAST_SCRATCH"), rank);
  FILE *report = fopen(path, "w");
  if (report == NULL) return;
  /* These forms are the same in every locale. */
  fprintf(report, "%.0f %.0f\n", 1e9 * time_s, 1e9 * communicate_s);
  for (int to = 0; sent != NULL && to < ranks; to++)
    if (sent[to].messages > 0) fprintf(report, "%d %.0f %.0f\n", to, sent[to].messages, sent[to].bytes);
  fclose(report);
  snprintf(path, sizeof path, "%s/decisions-%d", getenv("LOOPCAST_SCRATCH"), rank);
  if (loopcast_reporter == NULL || (report = fopen(path, "w")) == NULL) return;
  uselocale(newlocale(LC_ALL_MASK, "C", NULL));
  loopcast_reporter(report);
  fclose(report);
}

#ifdef WITH_MPI
#include <mpi.h>

static __thread int depth;  /* MPI makes some of its functions of others. */

/* Fortran's bindings call the functions by either name. A function may be given more words than it
   takes, so one form serves all. */
#define WORDS long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k, long l, long m
#define WRAP(name, before, after) \
  int wrap_##name(WORDS) { \
    static int (*real)(WORDS); \
    if (real == NULL) real = dlsym(RTLD_NEXT, "P" #name); \
    if (depth > 0) return real(a, b, c, d, e, f, g, h, i, j, k, l, m); \
    depth++; \
    before; \
    const double entered_s = now_s(); \
    const int status = real(a, b, c, d, e, f, g, h, i, j, k, l, m); \
    after; \
    depth--; \
    return status; \
  } \
  __asm__(".globl " #name ", P" #name "\n.set " #name ", wrap_" #name "\n.set P" #name ", wrap_" #name);

static void started(double entered_s) {
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  ((int (*)(MPI_Comm))dlsym(RTLD_NEXT, "PMPI_Barrier"))(MPI_COMM_WORLD);
  sent = calloc(ranks, sizeof *sent);
  paused = 0;
  excluded_s += now_s() - entered_s;
}
WRAP(MPI_Init, paused = 1, started(entered_s))
WRAP(MPI_Init_thread, paused = 1, started(entered_s))
WRAP(MPI_Finalize, paused = 1, paused = 0; excluded_s += now_s() - entered_s)

#ifdef COUNTS
struct send { MPI_Request request; int to; double bytes; };
static struct send *persistent;
static int persistents;

static struct send send_of(int count, MPI_Datatype type, int to, MPI_Comm comm) {
  struct send made = {MPI_REQUEST_NULL, to};
  MPI_Group own, world;
  int size;
  PMPI_Comm_size(comm, &size);
  if (to < 0 || to >= size) return made.to = -1, made;
  PMPI_Type_size(type, &size);
  made.bytes = (double)size * count;
  if (comm == MPI_COMM_WORLD) return made;
  PMPI_Comm_group(comm, &own);
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  PMPI_Group_translate_ranks(own, 1, &to, world, &made.to);
  PMPI_Group_free(&own);
  PMPI_Group_free(&world);
  return made;
}

static void count(struct send one) {
  if (one.to >= 0 && one.to < ranks) sent[one.to].messages++, sent[one.to].bytes += one.bytes;
}

static void keep(struct send one, const MPI_Request *request) {
  int at = 0;
  while (at < persistents && persistent[at].request != *request) at++;
  if (at == persistents) persistent = realloc(persistent, ++persistents * sizeof one);
  one.request = *request;
  persistent[at] = one;
}

static void start(int requests, const MPI_Request *request) {
  for (; requests-- > 0; request++)
    for (int at = 0; at < persistents; at++)
      if (persistent[at].request == *request) count(persistent[at]);
}

#define TIMED(name, before) WRAP(name, before, communicate_s += now_s() - entered_s)
#define SEND_OF(comm) send_of(b, (MPI_Datatype)c, d, (MPI_Comm)comm)
#define SEND(name) TIMED(name, count(SEND_OF(f)))
#define PERSISTENT(name) WRAP(name, , keep(SEND_OF(f), (MPI_Request *)g))
SEND(MPI_Send) SEND(MPI_Bsend) SEND(MPI_Ssend) SEND(MPI_Rsend)
SEND(MPI_Isend) SEND(MPI_Ibsend) SEND(MPI_Issend) SEND(MPI_Irsend)
PERSISTENT(MPI_Send_init) PERSISTENT(MPI_Bsend_init) PERSISTENT(MPI_Ssend_init) PERSISTENT(MPI_Rsend_init)
WRAP(MPI_Recv_init, , keep((struct send){.to = -1}, (MPI_Request *)g))
TIMED(MPI_Sendrecv, count(SEND_OF(k)))
TIMED(MPI_Start, start(1, (MPI_Request *)a))
TIMED(MPI_Startall, start(a, (MPI_Request *)b))
TIMED(MPI_Sendrecv_replace, count(SEND_OF(h)))
#include "timed.h"
#endif
#endif
