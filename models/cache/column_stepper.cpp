#include "models/cache/column_stepper.hpp"

#include <algorithm>

namespace loopcast::cost {
namespace {

/// A shorter loop does not pay for visiting each set, and a longer one outgrows any second cache.
constexpr std::int64_t fewest_trips_per_set = 2;
constexpr std::int64_t fewest_column_trips = 64;
constexpr std::int64_t most_trips = 1 << 15;
/// The lists pay once so many executions in a row have used them.
constexpr std::int64_t fewest_uses = 3;

}  // namespace

bool ColumnStepper::suits(const Geometry& first) {
  constexpr std::int64_t most_sets = 1024;
  return is_power_of_two(first.sets) && first.sets <= most_sets && first.ways > 2 &&
         first.ways <= most_listed_ways && first.line >= most_listed_streams;
}

ColumnStepper::ColumnStepper(const Geometry& first, std::optional<Geometry> second)
    : first_(first), second_(std::move(second)), lists_(first), counts_(first.sets) {}

bool ColumnStepper::takes(std::span<const Stream> streams, std::int64_t trips, const Cache& first) {
  if (trips < std::max(fewest_column_trips, fewest_trips_per_set * first_.sets) ||
      trips > most_trips || std::ssize(streams) > std::min(first_.ways, most_listed_streams) ||
      first.is_wide())
    return false;
  if (trips < std::exchange(last_trips_, trips) || !lists_.start_alike(streams, last_streams_)) {
    last_streams_.assign(streams.begin(), streams.end());
    usual_uses_ = std::max(usual_uses_ - 1, std::min(std::exchange(uses_, 0), 2 * fewest_uses));
    forget();
  }
  return std::max(++uses_, usual_uses_) >= fewest_uses;
}

void ColumnStepper::note(std::span<const Request> requests) {
  if (std::ssize(requests) > 4 * first_.sets) forget();
  if (lists_.empty()) return;
  for (const Request request : requests) lists_.note_change(lists_.set_of(request));
}

std::span<const Request> ColumnStepper::walk(std::span<const Stream> streams, std::int64_t trips,
                                             Cache& first, const Tally& tally) {
  if (lists_.empty()) lists_.start(streams);
  if (lists_.extend(trips)) {
    second_holds_all_ = !second_ || lists_.most_lines_in_a_set(second_->sets) <= second_->ways;
    if (!second_holds_all_) lists_.note_change_in_all();
  }
  Stage& stage = first.in_sets();
  const PassFunction take = first.pass_function();
  out_.resize(std::max(out_.size(), 3 * streams.size() * static_cast<std::size_t>(trips) + 1));
  SetPass pass{.out = out_.data()};
  Counts once;  // Those that the next execution will not have.
  const auto go_through = [&](int set) {
    const std::vector<Request>& requests = lists_[set].requests;
    Counts& counts = counts_[set];
    total_.add(std::exchange(counts, {}), -1);
    pass.in = requests.data();
    pass.end = requests.data() + requests.size();
    pass.misses = counts.misses.data();
    pass.write_backs = counts.write_backs.data();
    take(stage, static_cast<std::uint32_t*>(stage.entries) + std::ptrdiff_t{set} * stage.pitch,
         pass);
    pass.hits ? once.add(std::exchange(counts, {}), 1) : total_.add(counts, 1);
  };
  pass.sends_reads = false;
  for (const int set : settling_) {
    if (!lists_[set].changed) go_through(set);
  }
  settling_.clear();
  lists_.take_changed(changed_);
  pass.sends_reads = second_.has_value();
  for (const int set : changed_) {
    go_through(set);
    if (pass.hits) continue;
    if (!pass.repeats || !second_holds_all_) {
      lists_.note_change(set);
    } else if (pass.dirties) {
      settling_.push_back(set);
    }
  }
  once.add(total_, 1);
  for (std::size_t stream = 0; stream < streams.size(); ++stream) {
    std::uint64_t* const counters = tally.of(streams[stream].tag) + stage.first_field;
    counters[Misses] += once.misses[stream];
    if (second_) counters[WriteBacks] += once.write_backs[stream];
    stage.changes += once.misses[stream];
  }
  return {out_.data(), pass.out};
}

}  // namespace loopcast::cost
