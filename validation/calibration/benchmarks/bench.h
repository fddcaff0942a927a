// The microbenchmarks' common parts. `bench NAME A B` prints the seconds that one unit of the named
// work takes, and the strain on the cores meanwhile. The team and its places come from OpenMP's
// environment.
#ifndef LOOPCAST_BENCH_H
#define LOOPCAST_BENCH_H

#include <omp.h>
#include <string.h>

#include "host.h"

struct benchmark {
  const char* name;
  double (*run)(long a, long b);
};

#define ROW(name) {#name, name}

/// Each ends with a row that has no name.
extern const struct benchmark core_benchmarks[], memory_benchmarks[], thread_benchmarks[];

/// Seconds for each of the `count` units that `work` is asked for: a low quantile of many
/// trials.
double time_each(void (*work)(long count));

/// As `time_each`, for work that needs an untimed `prepare` before each trial.
double time_prepared(void (*prepare)(void), void (*work)(long count), long count);

/// One cycle through so many lines in random order; each line starts with the next one's address.
/// With `spacing` above a line, each lies at a random place in a stretch of its own.
void** link_lines(char* memory, long lines, long spacing);

enum { line_bytes = 64 };

// These make the compiler forget a value, so that it neither folds nor drops the work on it.
#define HIDE(value) __asm__ volatile("" : "+r"(value))
#if defined(__x86_64__)
#define HIDE_FLOAT(value) __asm__ volatile("" : "+x"(value))
#elif defined(__aarch64__)
#define HIDE_FLOAT(value) __asm__ volatile("" : "+w"(value))
#else
#define HIDE_FLOAT(value) __asm__ volatile("" : "+g"(value))
#endif

#define TIMES_4(work) work work work work
#define TIMES_16(work) TIMES_4(TIMES_4(work))

#if defined(__AVX512F__)
enum { vector_bytes = 64 };
#elif defined(__AVX__)
enum { vector_bytes = 32 };
#else
enum { vector_bytes = 16 };
#endif

#endif
