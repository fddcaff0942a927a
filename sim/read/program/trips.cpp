#include "sim/read/program/trips.hpp"

#include "workloads/skeleton/arithmetic.hpp"

namespace loopcast::reading {

bool goes_on(const skeleton::Loop& loop, std::int64_t counter, std::int64_t limit) {
  if (loop.compared_as.kind != skeleton::Scalar::Kind::Unsigned)
    return ir::compare(counter, loop.compare, limit);
  return ir::compare<std::uint64_t>(skeleton::wrap(counter, loop.compared_as), loop.compare, limit);
}

std::int64_t trips_of(const skeleton::Loop& loop, std::int64_t first, std::int64_t limit,
                      std::int64_t step) {
  if (loop.compared_as.kind == skeleton::Scalar::Kind::Unsigned &&
      loop.compare != ir::Operator::NotEqual) {
    if (!goes_on(loop, first, limit)) return 0;
    first = skeleton::wrap(first, loop.compared_as);
    if ((first < 0) != (limit < 0)) return -1;
  }
  return skeleton::trip_count(first, limit, step, loop.compare);
}

}  // namespace loopcast::reading
