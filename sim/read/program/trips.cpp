#include "sim/read/program/trips.hpp"

#include "workloads/skeleton/arithmetic.hpp"

namespace loopcast::reading {
namespace {

template <class Integer>
bool holds(Integer counter, ir::Operator compare, Integer limit) {
  switch (compare) {
    case ir::Operator::Less:
      return counter < limit;
    case ir::Operator::LessEqual:
      return counter <= limit;
    case ir::Operator::Greater:
      return counter > limit;
    case ir::Operator::GreaterEqual:
      return counter >= limit;
    default:
      return counter != limit;
  }
}

}  // namespace

bool goes_on(const skeleton::Loop& loop, std::int64_t counter, std::int64_t limit) {
  if (loop.compared_as.kind != skeleton::Scalar::Kind::Unsigned)
    return holds(counter, loop.compare, limit);
  return holds<std::uint64_t>(skeleton::wrap(counter, loop.compared_as), loop.compare, limit);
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
