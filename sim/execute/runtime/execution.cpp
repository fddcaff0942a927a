#include "sim/execute/runtime/execution.hpp"

#include <cassert>

namespace loopcast::executing {
namespace {

std::uint64_t image_end(const build::Build& build) {
  std::uint64_t end = probes::image_address;
  for (const build::Symbol& symbol : build.linked.symbols)
    end = std::max(end, symbol.address + symbol.bytes);
  return end + (std::uint64_t{16} << 20);  // For data without names.
}

}  // namespace

Execution::Execution(const Point& given, std::span<const Point> following,
                     const Listeners& listeners, const std::optional<Arena::Backing>& backing,
                     void (*body)())
    : point(given),
      arena(image_end(*given.build), backing),
      heap(arena),
      scheduler(given, following, listeners, arena, body) {
  assert(running == nullptr);
  running = this;
  for (const std::string& word : point.workload.executed->arguments)
    arguments.push_back(filled_for(point, word));
  for (const auto& [name, value] : point.workload.executed->environment)
    environment[name] = filled_for(point, value);
}

void* Execution::allocate(std::uint64_t bytes, std::uint64_t alignment, bool zeroed, int array) {
  const std::uint64_t before = arena.size();
  const std::uint64_t address = heap.allocate(thread().number, bytes, alignment, zeroed);
  if (address == 0) return nullptr;
  scheduler.drain();
  if (arena.size() != before) scheduler.extend();
  scheduler.tree.array_map.add(address - Arena::base, heap.capacity(address), array);
  return pointer_to(address);
}

void Execution::release(void* block) {
  const std::uint64_t bytes = heap.capacity(address_of(block));
  if (bytes == 0) {
    throw Error(where(),
                "the program frees memory that is not allocated: a second time, or after writing "
                "past a block",
                "find the fault with a native build and -fsanitize=address");
  }
  constexpr std::uint64_t large_block = 32 << 10;
  if (bytes >= large_block) scheduler.note_pages();
  scheduler.tree.array_map.remove(address_of(block) - Arena::base, bytes);
  heap.release(thread().number, address_of(block));
}

}  // namespace loopcast::executing
