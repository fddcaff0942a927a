// What the `main` that loopcast writes for a kernel calls.
#include <cstring>
#include <random>

#include "sim/execute/hooks/hooks.hpp"
#include "sim/execute/runtime/execution.hpp"

namespace loopcast::executing {
namespace {

/// With one of `ExecutedProgram::tables`, or else with floating-point numbers from 0.5 to 1.5. Its
/// pages are still placed by the thread that uses them first.
void fill(Execution& run, char* array, long bytes, int element_bytes, int table) {
  run.scheduler.pause();
  std::mt19937_64 random(run.point.settings.seed + address_of(array));
  for (long index = 0; index < bytes / element_bytes; ++index) {
    char* const element = array + index * element_bytes;
    if (table >= 0) {
      const std::vector<std::int64_t>& values = *run.point.workload.executed->tables[table];
      if (index < std::ssize(values)) std::memcpy(element, &values[index], element_bytes);
      continue;
    }
    const double value = 0.5 + static_cast<double>(random() >> 11) * 0x1p-53;
    const auto store = [&](auto typed) { std::memcpy(element, &typed, sizeof typed); };
    element_bytes == sizeof(float)    ? store(static_cast<float>(value))
    : element_bytes == sizeof(double) ? store(value)
                                      : store(static_cast<long double>(value));
  }
  run.arena.find_touched([](std::uint64_t /*page*/, std::uint64_t /*range_bytes*/) {});
}

/// What came before was only preparation.
void start(Execution& run) {
  run.scheduler.pause();
  run.scheduler.on_each_node([](node::Node& on, node::Thread&) { on.start(true); });
}

}  // namespace

std::vector<Hook> kernel_hooks() {
  return {hook<fill>("__loopcast_fill"), hook<start>("__loopcast_start")};
}

}  // namespace loopcast::executing
