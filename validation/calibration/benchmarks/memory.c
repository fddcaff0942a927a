// Latencies by pointer chasing, and bandwidths by streaming. A unit is one line.
#include "bench.h"

enum { huge_page_bytes = 2 << 20, most_chains = 64 };

static char* map_aligned(long bytes, int huge_pages) {
  const uintptr_t start = (uintptr_t)lc_map(NULL, bytes + huge_page_bytes, huge_pages);
  return (char*)((start + huge_page_bytes - 1) & -(uintptr_t)huge_page_bytes);
}

static void** cursors[most_chains];
static long chains;
static char** linked;  ///< The lines of the last cycle, in its order.
static long linked_count;

/// The order is random within windows, each of which is finished before the next begins.
static void** link_in_windows(char* memory, long lines, long spacing, long window) {
  linked = calloc(linked_count = lines, sizeof *linked);
  if (!linked) lc_fail("out of memory");
  for (long at = 0; at < lines; ++at) {
    const long other = at - lc_mix(at) % (at % window + 1);
    linked[at] = linked[other];
    linked[other] = memory + at * spacing + lc_mix(~at) % (spacing / line_bytes) * line_bytes;
  }
  for (long at = 0; at < lines; ++at) *(void**)linked[at] = linked[(at + 1) % lines];
  return cursors[0] = (void**)linked[0];
}

void** link_lines(char* memory, long lines, long spacing) {
  return link_in_windows(memory, lines, spacing, lines);
}

static void follow(long count) {
  void** at = cursors[0];
  while (count--) at = *at;
  cursors[0] = at;
}

static void follow_all(long count) {
  for (; count >= chains; count -= chains) {
    for (long chain = 0; chain < chains; ++chain) cursors[chain] = *cursors[chain];
  }
}

/// A hit in whichever cache holds so many bytes. Huge pages keep the TLB out of it, and the windows
/// do so where there are none.
static double chase(long bytes, long unused) {
  const long lines = bytes / line_bytes;
  link_in_windows(map_aligned(bytes, 1), lines, line_bytes, huge_page_bytes / line_bytes);
  follow(4 * lines);  // Until the caches hold what chasing leaves in them, not what linking did.
  return time_each(follow);
}

static char* chased;
static long chased_bytes;

static void sweep_chased(void) {
  for (long at = 0; at < 2 * chased_bytes; at += line_bytes) *(volatile long*)(chased + at % chased_bytes);
}

/// A chase in a cache from which others evict whatever waits for a slow one: the first eighth of
/// the lines, just after all have been streamed in.
static double chase_fresh(long bytes, long unused) {
  const long lines = bytes / line_bytes / 8;
  chased = memset(map_aligned(chased_bytes = bytes, 1), 0, bytes);
  link_lines(chased, lines / 4, 4 * line_bytes);
  return time_prepared(sweep_chased, follow, lines / 4);
}

/// So many lines on base pages, that many bytes apart. Unless pages are scattered, they share a set.
static double chase_one_set(long lines, long spacing) {
  char* const memory = map_aligned(lines * spacing, 0);
  link_lines(map_aligned(lines * line_bytes, 0), lines, line_bytes);
  char* const order = *linked - (uintptr_t)*linked % huge_page_bytes;
  for (long at = 0; at < lines; ++at) {
    *(void**)(memory + (linked[at] - order) / line_bytes * spacing) =
        memory + (linked[(at + 1) % lines] - order) / line_bytes * spacing;
  }
  cursors[0] = (void**)memory;
  return time_each(follow);
}

/// The lines are too far apart for a prefetcher to find. The last thread touches them first, so
/// that a team of two measures another domain's memory.
static void link_far_apart(long chain_count) {
  enum { lines = 1 << 14, spacing = 2048 };
  chains = chain_count;
  char* memory = map_aligned((long)lines * spacing, 1);
#pragma omp parallel
  if (omp_get_thread_num() == omp_get_num_threads() - 1) {
    link_in_windows(memory, lines, spacing, huge_page_bytes / spacing);
  }
}

static void evict_linked(void) {
  for (long at = 0; at < linked_count; ++at) lc_evict_line(linked[at]);
  for (long at = 0; at < chains; ++at) cursors[at] = (void**)linked[at * linked_count / chains];
  lc_end_evicting();
}

/// Misses to memory, in so many independent chains.
static double miss(long chain_count, long unused) {
  link_far_apart(chain_count);
  return time_prepared(evict_linked, chains > 1 ? follow_all : follow, linked_count);
}

/// So many lines, each on a base page of its own or else packed into huge ones.
static double chase_pages(long lines, long apart) {
  const long spacing = apart ? getpagesize() : line_bytes;
  link_lines(map_aligned(lines * spacing, !apart), lines, spacing);
  follow(4 * lines);
  return time_each(follow);
}

static char* leapt;
static long leap_bytes, leap_count;

static void leap_all(long count) {
  while (count--) {
    const char* const end = leapt + leap_count * leap_bytes;
    for (const char* at = leapt; at < end; at += leap_bytes) *(volatile long*)at;
  }
}

/// Independent loads from so many pages, enough to keep every page walker busy. They lie `apart`
/// pages and a line from each other, so that they spread over the sets of the caches.
static double leap_pages(long pages, long apart) {
  leap_count = pages;
  leap_bytes = apart * getpagesize() + line_bytes;
  leapt = map_aligned(pages * leap_bytes, 0);
  for (long at = 0; at < pages; ++at) leapt[at * leap_bytes] = 1;
  return time_each(leap_all) / pages;
}

static long filler_groups;

#define FILL(groups) \
  case groups:       \
    FOUR_FILLERS(x0, x1) FOUR_FILLERS(x2, x3) FOUR_FILLERS(x4, x5) FOUR_FILLERS(x6, x7)
#define FOUR_FILLERS(x, y) \
  i += step; HIDE(i); x += c; HIDE_FLOAT(x); j += step; HIDE(j); y *= c; HIDE_FLOAT(y);
#define FILL_4(top) FILL(top) FILL(top - 1) FILL(top - 2) FILL(top - 3)
#define FILL_16(top) FILL_4(top) FILL_4(top - 4) FILL_4(top - 8) FILL_4(top - 12)

static void follow_with_filler(long count) {
  void **next = cursors[0], **other = cursors[1];
  long i = 0, j = 0, step = 1;
  double x0 = 1, x1 = 1, x2 = 1, x3 = 1, x4 = 1, x5 = 1, x6 = 1, x7 = 1, c = 1;
  HIDE(step);
  HIDE_FLOAT(c);
  while (count--) {
    void** loaded = *next;
    HIDE(loaded);
    next = other;
    other = loaded;
    switch (filler_groups) { FILL_16(64) FILL_16(48) FILL_16(32) FILL_16(16) }
  }
  cursors[0] = next;
  cursors[1] = other;
}

/// Two chains of misses in turn, with so many instructions between them. They overlap only while
/// both fit in the reorder buffer (Henry Wong's method).
static double window(long instructions, long unused) {
  link_far_apart(2);
  filler_groups = instructions / 16;
  return time_prepared(evict_linked, follow_with_filler, linked_count);
}

static char* data;
static long share_bytes;  ///< Of each thread.

enum { streamed_bytes = 8 << 20 };

static void follow_streams(long count) {
  long zero = 0;
  for (long offset = 0; count >= chains; count -= chains, offset += line_bytes) {
    for (long stream = 0; stream < chains; ++stream) {
      zero = *(long*)((char*)cursors[stream] + offset + zero);
    }
  }
  HIDE(zero);
}

static void evict_streams(void) { lc_evict(data, streamed_bytes); }

/// Sequential streams in turn, each load waiting for the last: only a prefetcher can speed it up.
static double streams(long count, long unused) {
  chains = count;
  data = memset(map_aligned(streamed_bytes, 0), 0, streamed_bytes);
  // Uneven gaps spread the streams over the sets, and hide them from a stride prefetcher.
  const long lines = streamed_bytes / count / line_bytes, slack = lines / 4;
  for (long at = 0; at < count; ++at) {
    cursors[at] = (void**)(data + (at * lines + lc_mix(at) % slack) * line_bytes);
  }
  return time_prepared(evict_streams, follow_streams, count * (lines - slack));
}

static long run_lines, run_step;

static void follow_runs(long count) {
  const long run_bytes = run_lines * run_step * line_bytes, runs = streamed_bytes / run_bytes / 2;
  long zero = 0;
  for (long run = 0; run < count / run_lines; ++run) {
    const char* const first = data + run * 7919 % runs * 2 * run_bytes;
    for (long at = 0; at < run_bytes; at += run_step * line_bytes) zero = *(long*)(first + at + zero);
  }
  HIDE(zero);
}

/// A chase in runs of so many loads that are `step` lines apart. Each run starts somewhere else.
static double runs(long lines, long step) {
  run_lines = lines;
  run_step = step;
  data = memset(map_aligned(streamed_bytes, 1), 0, streamed_bytes);
  return time_prepared(evict_streams, follow_runs, streamed_bytes / line_bytes / step / 8);
}

/// Only the second cache is read with the widest vectors. Further out they matter little to the
/// hardware, and most programs are built for narrow ones, of which the window holds fewer lines.
typedef long Vector __attribute__((vector_size(16)));
typedef long WideVector __attribute__((vector_size(vector_bytes)));
enum { reading, updating, copying, reading_two, reading_widely, passing_by, first_working };
enum { batch_bytes = 4 * vector_bytes };
static int stream_kind;

/// Adds `groups` of four multiplications to each line, which wait for its value.
static void read_and_work(const double* at, const double* end, long groups) {
  double c = 1.0000000001;
  HIDE_FLOAT(c);
  for (; at < end; at += line_bytes / sizeof *at) {
    for (long group = 0; group < groups; ++group) {
      TIMES_4({ double x = ((volatile const double*)at)[group & 7] * c; HIDE_FLOAT(x); })
    }
  }
}

static void stream_once(char* first) {
  volatile Vector* at = (Vector*)first;
  const long count = share_bytes / sizeof *at;
  if (stream_kind == reading) {
    for (volatile Vector* end = at + count; at < end; at += 4) at[0], at[1], at[2], at[3];
  } else if (stream_kind == reading_two) {
    for (long index = 0; index < count / 2; ++index) at[index], at[index + count / 2 + 80];
  } else if (stream_kind == updating) {
    for (long index = 0; index < count; ++index) at[index] += 1;
  } else if (stream_kind == copying) {
    // The gap keeps the two halves from aliasing.
    for (long index = 0; index < count / 2; ++index) at[index + count / 2 + 80] = at[index];
  } else if (stream_kind == reading_widely) {
    for (volatile WideVector* wide = (WideVector*)first; (char*)wide < first + share_bytes; wide += 4)
      wide[0], wide[1], wide[2], wide[3];
  } else if (stream_kind == passing_by) {  // A copy again.
    for (long index = 0; index < count / 2; ++index) {
#ifdef __x86_64__
      __asm__ volatile("movntdq %1, %0" : "=m"(at[index + count / 2 + 80]) : "x"(at[index]));
#else
      at[index + count / 2 + 80] = at[index];
#endif
    }
  } else {
    read_and_work((double*)first, (double*)(first + share_bytes), stream_kind - first_working);
  }
}

static long stride_bytes(void) { return share_bytes + 4096; }

static long slices, next_slice;

static void stream_all(long count) {
#pragma omp parallel
  for (long pass = next_slice; pass < next_slice + count; ++pass) {
    stream_once(data + (omp_get_thread_num() * slices + pass % slices) * stride_bytes());
  }
  next_slice += count;
}

/// All threads' lines count, on base pages as in native runs. Of data far beyond the caches, each
/// trial takes only the next slice.
static double stream(long bytes, long kind) {
  enum { most_slice_bytes = 128 << 20 };
  const int threads = omp_get_max_threads();
  slices = bytes > most_slice_bytes ? 16 : 1;
  share_bytes = bytes / slices / threads / batch_bytes * batch_bytes;
  stream_kind = kind;
  data = map_aligned(threads * slices * stride_bytes(), 0);
#pragma omp parallel
  memset(data + omp_get_thread_num() * slices * stride_bytes(), 0x3f, slices * stride_bytes());
  return time_each(stream_all) / (threads * share_bytes / line_bytes);
}

enum { fresh_bytes = 16 << 20 };

static long fresh_are_huge;

static void touch_fresh_pages(long count) {
  const long page_bytes = getpagesize();
  while (count--) {
    volatile char* pages = lc_map(NULL, fresh_bytes, fresh_are_huge);
    for (long at = 0; at < fresh_bytes; at += page_bytes) pages[at] = 1;
    munmap((void*)pages, fresh_bytes);
  }
}

/// For each byte.
static double fresh_memory(long huge, long unused) {
  fresh_are_huge = huge;
  return time_each(touch_fresh_pages) / fresh_bytes;
}

const struct benchmark memory_benchmarks[] = {
    ROW(chase), ROW(miss), ROW(chase_pages), ROW(leap_pages),
    ROW(window), ROW(streams), ROW(stream), ROW(fresh_memory),
    ROW(chase_fresh), ROW(chase_one_set), ROW(runs), {0}};
