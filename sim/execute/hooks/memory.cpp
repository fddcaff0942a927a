// `malloc` and its kin, and `mmap`. The pass has already counted what they cost.
#include <fmt/core.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bit>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "sim/execute/hooks/hooks.hpp"

namespace loopcast::executing {
namespace {

int array_here(Execution& run) {
  const auto [entry, added] = run.arrays_of_links.try_emplace(control().link);
  if (!added) return entry->second;
  const Location where = run.scheduler.tree.caller_of(control().link, true);
  const std::string file = std::filesystem::path(where.file).filename();
  return entry->second = run.scheduler.tree.array_map.named(
             where.line > 0 ? fmt::format("{}:{}", file, where.line) : "(heap)");
}

void set_error(const Execution& run, int error) {
  *run.loader->library<int*()>("__errno_location")() = error;
}

void* allocate(Execution& run, std::size_t bytes, std::size_t alignment, bool zeroed) {
  void* const block = run.allocate(bytes, std::bit_ceil(alignment), zeroed, array_here(run));
  if (block != nullptr) return block;
  set_error(run, ENOMEM);
  run.notes.insert(
      fmt::format("{}: this host had no room for {} more bytes", to_string(run.where()), bytes));
  return nullptr;
}

void* plain(Execution& run, std::size_t bytes) { return allocate(run, bytes, 1, false); }
void* aligned(Execution& run, std::size_t alignment, std::size_t bytes) {
  return allocate(run, bytes, alignment, false);
}
void* paged(Execution& run, std::size_t bytes) {
  return allocate(run, bytes, Arena::page_size, false);
}

void* zeroed(Execution& run, std::size_t count, std::size_t each) {
  std::size_t bytes = 0;
  return allocate(run, __builtin_mul_overflow(count, each, &bytes) ? SIZE_MAX : bytes, 1, true);
}

int aligned_into(Execution& run, void** block, std::size_t alignment, std::size_t bytes) {
  if (!std::has_single_bit(alignment) || alignment < sizeof(void*)) return EINVAL;
  void* const made = aligned(run, alignment, bytes);
  if (made != nullptr) *block = made;
  return made != nullptr ? 0 : ENOMEM;
}

void release(Execution& run, void* block) {
  if (block != nullptr) run.release(block);
}

std::size_t capacity(Execution& run, void* block) { return run.heap.capacity(address_of(block)); }

/// A block that has to move gets room to spare, since glibc could mostly have let it grow.
void* resize(Execution& run, void* block, std::size_t bytes) {
  if (block == nullptr) return plain(run, bytes);
  const std::size_t old = capacity(run, block);
  if (bytes > 0 && bytes <= old) return block;
  void* const moved = bytes > 0 && old > 0 ? plain(run, std::max(bytes, old + old / 2)) : nullptr;
  if (moved == nullptr && bytes > 0 && old > 0) return nullptr;
  if (moved != nullptr) std::memcpy(moved, block, old);
  run.release(block);
  return moved;
}

/// MPI must see the pages of a rank, so they stay the arena's, and a file is read into them.
void* fill_shared(Execution& run, void* pages, std::size_t bytes, int access, int flags, int file,
                  long offset) {
  run.arena.release(address_of(pages), bytes);
  if ((flags & MAP_ANONYMOUS) != 0) return pages;
  if ((flags & MAP_SHARED) != 0 && (access & PROT_WRITE) != 0)
    throw Error(run.where(), "a rank maps a file to write to it, which cannot be simulated",
                "write the file, or share memory with MPI_Win_allocate_shared");
  long count = 1;
  for (long done = 0; count > 0; done += count)
    count = pread(file, static_cast<char*>(pages) + done, bytes - done, offset + done);
  return count < 0 ? MAP_FAILED : pages;
}

void* map(Execution& run, void* wanted, std::size_t bytes, int access, int flags, int file,
          long offset) {
  const bool chooses = (flags & MAP_FIXED) == 0 && bytes > 0;
  if (chooses) wanted = pointer_to(run.arena.take(bytes, true));
  void* const pages =
      wanted == nullptr ? MAP_FAILED
      : run.arena.is_shared()
          ? fill_shared(run, wanted, bytes, access, flags, file, offset)
          : mmap(wanted, bytes, access, (flags | MAP_FIXED) & ~MAP_HUGETLB, file, offset);
  if (pages == MAP_FAILED) {
    set_error(run, wanted == nullptr ? ENOMEM : errno);
  } else if (chooses) {
    run.scheduler.drain();
    run.scheduler.extend();
    run.scheduler.tree.array_map.add(address_of(pages) - Arena::base, bytes, array_here(run));
  }
  return pages;
}

/// The addresses stay taken, so that nothing of the simulator's comes to lie among the program's.
int unmap(Execution& run, void* pages, std::size_t bytes) {
  run.scheduler.note_pages();
  if (run.arena.is_shared()) return run.arena.release(address_of(pages), bytes), 0;
  return mmap(pages, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1,
              0) == pages
             ? 0
             : -1;
}

void* openmp_allocate(Execution& run, int /*thread*/, std::size_t bytes) {
  return plain(run, bytes);
}
void* openmp_aligned(Execution& run, int /*thread*/, std::size_t alignment, std::size_t bytes) {
  return aligned(run, alignment, bytes);
}
void openmp_release(Execution& run, int /*thread*/, void* block) { release(run, block); }

}  // namespace

std::vector<Hook> memory_hooks() {
  return {hook<plain>("malloc"),
          hook<zeroed>("calloc"),
          hook<resize>("realloc"),
          hook<release>("free"),
          hook<aligned>("aligned_alloc"),
          hook<aligned>("memalign"),
          hook<aligned_into>("posix_memalign"),
          hook<paged>("valloc"),
          hook<paged>("pvalloc"),
          hook<capacity>("malloc_usable_size"),
          hook<map>("mmap"),
          hook<map>("mmap64"),
          hook<unmap>("munmap"),
          hook<plain>("omp_alloc"),
          hook<release>("omp_free"),
          hook<openmp_allocate>("__kmpc_alloc"),
          hook<openmp_aligned>("__kmpc_aligned_alloc"),
          hook<openmp_release>("__kmpc_free")};
}

}  // namespace loopcast::executing
