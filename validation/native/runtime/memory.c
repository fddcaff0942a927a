// The arena in which arrays lie as workloads/placement.hpp says, and the copy of all data from
// which each repetition starts.
#include <sys/resource.h>

#include "parts.h"

enum { most_freed = 64 };

struct list {
  struct lc_block* blocks;
  size_t count, capacity;
};

/// Variables with a place of their own, and what the run allocates, by rising address.
static struct list variables, allocated;
static char* arena;
static size_t arena_limit, touched_bytes;

static struct heap {
  size_t end, count;
  size_t freed[most_freed];  ///< Indexes into `allocated`, for reuse at the same size.
  int freed_count;
} heap, saved_heap;

static struct lc_block *locals, *saved_locals;  ///< By object.
static char *saved_arena, **saved_variables;

static struct lc_block* append(struct list* list, struct lc_block block) {
  if (list->count == list->capacity) {
    list->capacity = 2 * list->capacity + 64;
    list->blocks = lc_need(realloc(list->blocks, list->capacity * sizeof block));
  }
  list->blocks[list->count] = block;
  return &list->blocks[list->count++];
}

static int in_arena(const char* address) {
  return address >= arena && address < arena + arena_limit;
}

void lc_memory_open(void) {
  // The arena and its copy must both fit.
  arena_limit = (size_t)sysconf(_SC_PHYS_PAGES) / 2 * getpagesize();
  if (lc_arena.fixed_bytes > arena_limit) {
    lc_fail("its arrays take %lu MiB, over half of this host's memory", lc_arena.fixed_bytes >> 20);
  }
  // Under `ulimit -v`, a third is left for stacks and libraries.
  struct rlimit addresses;
  if (getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur / 3 < arena_limit)
    arena_limit = addresses.rlim_cur / 3 / getpagesize() * getpagesize();
  if (lc_arena.fixed_bytes > arena_limit) {
    lc_fail("its arrays take %lu MiB, over a third of what `ulimit -v` allows",
            lc_arena.fixed_bytes >> 20);
  }
  arena = lc_map((void*)lc_arena.address, arena_limit, lc_option("LOOPCAST_HUGE_PAGES"));
  heap.end = lc_arena.fixed_bytes;
  locals = lc_need(calloc(2 * lc_object_count + 1, sizeof *locals));
  saved_locals = locals + lc_object_count;
}

void lc_register(int object, void* address, unsigned long bytes) {
  const struct lc_block* block = append(&variables, (struct lc_block){address, bytes, object});
  if (lc_objects[object].flags & LC_HAS_VALUES) lc_read_values(block);
}

static char* reuse(size_t bytes) {
  for (int at = heap.freed_count - 1; at >= 0; --at) {
    const struct lc_block* block = &allocated.blocks[heap.freed[at]];
    if (block->bytes != bytes) continue;
    heap.freed[at] = heap.freed[--heap.freed_count];
    return block->address;
  }
  return NULL;
}

static char* place(int object, size_t bytes, int zeroed) {
  const size_t line = lc_arena.line_bytes;
  const size_t start =
      (heap.end + line - 1) / line * line + (object < 0 ? 0 : lc_objects[object].offset);
  if (bytes > arena_limit || start + bytes > arena_limit) {
    lc_fail("it allocates over half of this host's memory");
  }
  heap.end = start + bytes + lc_arena.padding_bytes;
  // Threads allocate in any order, so their blocks cannot be compared between runs.
  if (omp_get_level() > 0) object = -1;
  append(&allocated, (struct lc_block){arena + start, bytes, object, zeroed});
  heap.count = allocated.count;
  return arena + start;
}

void* lc_allocate(int object, unsigned long bytes, int zeroed) {
  char *reused, *address;
#pragma omp critical(lc_heap)
  {
    reused = reuse(bytes);
    address = reused ? reused : place(object, bytes, zeroed);
  }
  if (reused && zeroed) memset(address, 0, bytes);
  return address;
}

void* lc_local(int object, unsigned long bytes) {
  struct lc_block* local = &locals[object];
  if (!local->address || local->bytes < bytes) {
    *local = (struct lc_block){place(object, bytes, 0), bytes};
  }
  return local->address;
}

static int compare_address(const void* address, const void* block) {
  const char* start = ((const struct lc_block*)block)->address;
  return ((const char*)address > start) - ((const char*)address < start);
}

static struct lc_block* find(const void* address) {
  return bsearch(address, allocated.blocks, allocated.count, sizeof(struct lc_block),
                 compare_address);
}

void lc_free(const void* address) {
#pragma omp critical(lc_heap)
  {
    const struct lc_block* block = find(address);
    if (block && heap.freed_count < most_freed) {
      heap.freed[heap.freed_count++] = block - allocated.blocks;
    }
  }
}

void lc_identify(int object, const void* address) {
  if (omp_get_level() > 0) return;
  struct lc_block* block = find(address);
  if (block && block->object < 0) block->object = object;
}

static void each_block(void (*visit)(const struct lc_block*)) {
  for (size_t at = 0; at < variables.count; ++at) visit(&variables.blocks[at]);
  for (size_t at = 0; at < allocated.count; ++at) visit(&allocated.blocks[at]);
}

/// What the setup has not touched goes to the threads that a static schedule would give it to.
static void touch(const struct lc_block* block) {
  volatile char* bytes = block->address;
  const size_t page_bytes = getpagesize();
#pragma omp parallel for schedule(static) if (block->bytes >= 64 * page_bytes)
  for (size_t at = 0; at < block->bytes; at += page_bytes) bytes[at] = bytes[at];
  if (block->bytes > 0) bytes[block->bytes - 1] = bytes[block->bytes - 1];
}

static int wants_fresh_pages(void) { return lc_option("LOOPCAST_FRESH_PAGES") != 0; }

/// Gives the arena's pages back to the system, and fills only those that start with data.
static void restore_fresh_arena(void) {
  const size_t page_bytes = getpagesize();
  madvise(arena, touched_bytes, MADV_DONTNEED);
  for (size_t at = 0; at < heap.end; at += page_bytes) {
    const size_t left = heap.end - at;
    const struct lc_block page = {saved_arena + at, left < page_bytes ? left : page_bytes};
    if (!lc_is_zero(&page)) memcpy(arena + at, page.address, page.bytes);
  }
}

void lc_memory_save(void) {
  if (!wants_fresh_pages()) {
    each_block(touch);
    each_block(lc_seed);
  }
  touched_bytes = heap.end;
  if (lc_option("LOOPCAST_BUDGET_S") == 0) return;  // There will be one repetition.
  saved_heap = heap;
  memcpy(saved_locals, locals, lc_object_count * sizeof *locals);
  saved_arena = memcpy(lc_map(NULL, heap.end + 1, 1), arena, heap.end);
  saved_variables = lc_need(calloc(variables.count + 1, sizeof *saved_variables));
  for (size_t at = 0; at < variables.count; ++at) {
    const struct lc_block* block = &variables.blocks[at];
    if (in_arena(block->address)) continue;
    saved_variables[at] = memcpy(lc_need(malloc(block->bytes + 1)), block->address, block->bytes);
  }
  if (wants_fresh_pages()) restore_fresh_arena();  // Copying has mapped them.
}

int lc_memory_grew(void) { return heap.end > touched_bytes && !wants_fresh_pages(); }

void lc_memory_restore(void) {
  if (heap.end > touched_bytes) touched_bytes = heap.end;
  heap = saved_heap;
  allocated.count = heap.count;
  memcpy(locals, saved_locals, lc_object_count * sizeof *locals);
  if (wants_fresh_pages()) {
    restore_fresh_arena();
  } else {
    memcpy(arena, saved_arena, heap.end);
    memset(arena + heap.end, 0, touched_bytes - heap.end);
  }
  for (size_t at = 0; at < variables.count; ++at) {
    const struct lc_block* block = &variables.blocks[at];
    if (saved_variables[at]) memcpy(block->address, saved_variables[at], block->bytes);
  }
}

void lc_memory_evict(void) {
  if (!wants_fresh_pages()) lc_evict(arena, touched_bytes);
}

static FILE* output;

static void report(const struct lc_block* block) {
  if (block->object < 0) return;
  if (!lc_is_finite(block)) printf("nonfinite %d\n", block->object);
  if (!output) return;
  const int64_t header[2] = {block->object, block->bytes};
  fwrite(header, sizeof header, 1, output);
  fwrite(block->address, 1, block->bytes, output);
}

void lc_memory_report(void) {
  const char* path = getenv("LOOPCAST_OUTPUT");
  if (path && !(output = fopen(path, "wb"))) lc_fail("cannot write %s", path);
  each_block(report);
  if (output && (ferror(output) || fclose(output) != 0)) lc_fail("no room to write %s", path);
}
