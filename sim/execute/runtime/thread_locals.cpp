#include "sim/execute/runtime/thread_locals.hpp"

#include <algorithm>
#include <new>

namespace loopcast::executing {

void* thread_copy(Execution& run, void* variable, std::size_t bytes) {
  constexpr std::uint64_t alignment_bytes = 64;
  const std::uint64_t address = address_of(variable);
  void*& copy = run.thread().copies[address];
  if (copy != nullptr) return copy;
  // Every use comes here first, so the variable still has its first value the first time.
  const auto [first, added] = run.first_values.try_emplace(address);
  for (const build::Symbol& symbol : run.point.build->linked.symbols) {
    if (added && symbol.address == address) bytes = std::max<std::size_t>(bytes, symbol.bytes);
  }
  if (added) first->second.assign(static_cast<const char*>(variable), bytes);
  if (run.thread().number == 0) return copy = variable;
  const std::string& value = first->second;
  copy = run.allocate(value.size(), alignment_bytes, true,
                      run.scheduler.tree.array_map.at(address - Arena::base));
  if (copy == nullptr) throw std::bad_alloc();
  if (value.find_first_not_of('\0') != std::string::npos)
    std::ranges::copy(value, static_cast<char*>(copy));
  return copy;
}

}  // namespace loopcast::executing
