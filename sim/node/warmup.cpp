#include "sim/node/warmup.hpp"

#include <utility>

namespace loopcast::node {
namespace {

constexpr double line_effort = 100;      ///< Of taking one line into the caches.
constexpr double warming_margin = 1.25;  ///< Since sets fill unevenly.
/// Scattered pages, and the chunks of a thread, fall on the sets by chance. So many more lines for
/// each set leave only a few percent of the old ones.
constexpr double scattered_margin_lines = 2.5;

}  // namespace

Warmup::Warmup(const Machine& machine, const Roster& roster, const cost::Homes& homes)
    : machine_(machine),
      roster_(roster),
      homes_(homes),
      missed_(machine.caches.size()),
      taken_(missed_.size()),
      filled_(missed_.size()) {}

void Warmup::skip(std::span<const double> misses) {
  for (std::size_t level = 0; level < misses.size(); ++level) missed_[level] += misses[level];
}

void Warmup::trace(int core, std::span<const double> misses) {
  const bool has_grown = std::exchange(threads_, roster_.threads.size()) != threads_;
  for (std::size_t level = 0; level < misses.size(); ++level) {
    if (has_grown) filled_[level].assign(copies_of(level), 0);
    filled_[level][core / machine_.caches[level].shared_by % filled_[level].size()] +=
        misses[level];
    taken_[level] += misses[level];
  }
}

/// Those that the threads use.
int Warmup::copies_of(std::size_t level) const {
  const int cores = std::min(static_cast<int>(roster_.threads.size()), machine_.cores);
  return (cores + machine_.caches[level].shared_by - 1) / machine_.caches[level].shared_by;
}

/// In all those copies.
double Warmup::lines_in(std::size_t level) const {
  const CacheLevel& cache = machine_.caches[level];
  return static_cast<double>(cache.sets()) * cache.ways * copies_of(level);
}

/// How many times its lines a cache must take in to be rid of those that it held.
double Warmup::margin(std::size_t level) const {
  if (homes_.frames(static_cast<int>(level)).key == 0 && roster_.threads.size() == 1)
    return warming_margin;
  return std::max(warming_margin, 1 + scattered_margin_lines / machine_.caches[level].ways);
}

/// A victim cache starts to fill only once the one above is full.
double Warmup::lines_to_fill(std::size_t level) const {
  return margin(level) *
         (lines_in(level) + (machine_.caches[level].victim && level > 0 ? lines_in(level - 1) : 0));
}

/// It is enough to stream through all the caches.
double Warmup::longest_warming() const {
  double lines = 0;
  for (std::size_t level = 0; level < missed_.size(); ++level) lines += lines_in(level);
  return std::max(usual_effort, line_effort * lines) *
         (missed_.empty() ? 1 : margin(missed_.size() - 1) / warming_margin);
}

/// A cache that has never been full writes nothing back, and makes data seem to fit. One that would
/// take too long to fill at this pace is not waited for.
bool Warmup::is_filling(double effort) const {
  if (effort > 3 * longest_warming()) return false;
  for (std::size_t level = 0; level < filled_.size(); ++level) {
    const double each = lines_to_fill(level) / static_cast<double>(filled_[level].size());
    double room = 0;
    for (const double lines : filled_[level]) room += std::max(each - lines, 0.0);
    if (room > 0 && room * effort < 2 * longest_warming() * taken_[level]) return true;
  }
  return false;
}

/// A cache is warm once it has taken in as many lines as it missed while skipping, or as it holds.
/// If that takes far longer than streaming through them would, they are warm enough.
bool Warmup::is_warm(double effort) const {
  bool warm = true;
  for (std::size_t level = 0; level < missed_.size(); ++level)
    warm = warm && taken_[level] >= std::min(missed_[level], lines_to_fill(level));
  return warm || effort >= longest_warming();
}

}  // namespace loopcast::node
