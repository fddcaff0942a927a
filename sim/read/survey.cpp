#include "sim/read/survey.hpp"

#include <algorithm>
#include <map>

#include "sim/read/node_run.hpp"
#include "workloads/ir/build.hpp"

namespace loopcast {
namespace {

bool has_unknown_extent(const ir::Variable& variable) {
  return variable.storage == ir::Variable::Storage::Argument && variable.type->is_array() &&
         !variable.type->extent;
}

}  // namespace

bool needs_survey(const Point& point) {
  return std::ranges::any_of(point.workload.program.variables, has_unknown_extent);
}

std::uint64_t survey(Point& point) {
  const Listeners none;
  reading::NodeRun run(point, none, {.timed = false});
  const std::uint64_t accesses = run.finish().counts.accesses;
  std::map<int, std::uint64_t> touched;  // By variable: the bytes up to the last that was touched.
  for (const auto& [index, bytes] : run.process().objects.bytes_by_storage()) {
    const skeleton::Storage& storage = run.process().skeleton.storage[index];
    if (storage.origin == skeleton::Storage::Origin::Argument) touched[storage.variable] = bytes;
  }
  std::vector<ir::Variable>& variables = point.workload.program.variables;
  for (int id = 0; id < std::ssize(variables); ++id) {
    if (!has_unknown_extent(variables[id])) continue;
    const ir::TypePtr element = variables[id].type->element;
    const std::int64_t row = std::max<std::int64_t>(element->bytes, 1);
    const auto bytes = static_cast<std::int64_t>(touched[id]);
    variables[id].type = ir::array_of(
        element,
        ir::make_integer(std::max<std::int64_t>((bytes + row - 1) / row, 1), ir::long_type()));
  }
  return accesses;
}

}  // namespace loopcast
