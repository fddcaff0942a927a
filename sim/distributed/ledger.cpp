#include "sim/distributed/ledger.hpp"

#include <algorithm>

namespace loopcast::distributed {
namespace {

template <std::size_t row_width>
void extend(std::array<double, row_width>& row, const std::array<double, row_width>& earlier,
            double times) {
  for (std::size_t at = 0; at < row_width; ++at) row[at] += (row[at] - earlier[at]) * times;
}

}  // namespace

double Ledger::end_s() const {
  double last_s = 0;
  for (const auto& rank : ranks) last_s = std::max(last_s, rank[End]);
  return last_s;
}

void Ledger::extrapolate(const Ledger& earlier, double times) {
  for (std::size_t at = 0; at < ranks.size(); ++at) extend(ranks[at], earlier.ranks[at], times);
  for (std::size_t at = 0; at < nests.size(); ++at) extend(nests[at], earlier.nests[at], times);
  for (auto& [key, row] : pairs) {
    if (earlier.pairs.contains(key)) extend(row, earlier.pairs.at(key), times);
  }
}

}  // namespace loopcast::distributed
