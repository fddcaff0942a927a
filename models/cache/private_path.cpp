#include "models/cache/private_path.hpp"

#include <algorithm>
#include <cassert>

#include "models/cache/gather_stepper.hpp"
#include "models/cache/memory_system.hpp"

namespace loopcast::cost {
namespace {

/// A single access costs a band as much as taking so many lines as runs saves.
constexpr std::int64_t lines_per_single = 2;
/// The caches change their form once it has cost so many times their private lines.
constexpr std::int64_t patience = 2;
/// For each cache that it passes through; see `MemorySystem::effort`.
constexpr std::uint64_t request_effort = 6, run_effort = 40;
/// For each TLB, and for a stream also once for the caches.
constexpr std::uint64_t look_up_effort = 2, stream_effort = 10;
constexpr std::size_t runs_in_batch = 256, fewest_sifted = 64;
/// Bounds the runs that one walk makes.
constexpr std::int64_t most_trips_in_runs = 1 << 15;

bool keeps_writes(const CacheLevel& level) { return level.write_back && level.write_allocate; }

Geometry geometry_of(const CacheLevel& level) {
  return {level.line_bytes, static_cast<std::int64_t>(level.sets()), level.ways};
}

/// Whether lines of different sets of the first cache never meet in a later one.
bool keeps_sets_apart(const Machine& machine) {
  const CacheLevel& first = machine.caches.front();
  return std::ranges::all_of(machine.caches, [&](const CacheLevel& level) {
    return level.line_bytes == first.line_bytes && level.sets() % first.sets() == 0 &&
           (!is_scattered(machine, level) ||
            first.size_bytes / first.ways <= machine.memory.large_page_bytes());
  });
}

}  // namespace

std::optional<Blocks> blocks_of(const Machine& machine) {
  constexpr int fewest_place_bits = 3;
  if (machine.caches.empty() || machine.caches.front().victim) return {};
  const int line = machine.caches.front().line_bytes;
  std::uint64_t sizes = 64 | machine.memory.page_bytes / line;
  for (const CacheLevel& level : machine.caches) {
    if (level.line_bytes != line || !keeps_writes(level) || level.ways > Band::most_ways) return {};
    sizes |= level.sets();
  }
  if (std::countr_zero(sizes) < fewest_place_bits ||
      machine.memory.page_bytes < static_cast<std::uint64_t>(line))
    return {};
  return Blocks{std::countr_zero(static_cast<unsigned>(line)), std::countr_zero(sizes)};
}

PrivatePath::PrivatePath(const Machine& machine, int levels)
    : levels_(levels),
      blocks_(blocks_of(machine)),
      lines_([this](std::span<const Request> requests) { descend(requests); }) {
  if (machine.tlb) translations_.emplace_back(*machine.tlb, TlbMisses);
  if (machine.tlb && machine.tlb->first_entries > 0)
    translations_.emplace_back(machine.tlb->first_level(), FirstTlbMisses);
  if (levels == 0) return;
  const CacheLevel& first = machine.caches.front();
  stepper_.emplace(geometry_of(first), keeps_writes(first), lines_);
  if (!blocks_) return;
  run_stepper_.emplace(*blocks_, first.ways);
  if (levels > 1 && !machine.caches[1].victim && machine.caches[1].lru &&
      !is_scattered(machine, machine.caches[1]) && keeps_sets_apart(machine) &&
      ColumnStepper::suits(stepper_->geometry()))
    column_stepper_.emplace(stepper_->geometry(), geometry_of(machine.caches[1]));
  const CacheLevel& last = machine.caches[private_levels(machine) - 1];
  patience_ = patience * static_cast<std::int64_t>(last.sets()) * last.ways;
  in_runs_ = true;
  balance_ = patience_ / 4;
}

void PrivatePath::select(std::span<Cache* const> caches, const Tally& tally, SharedPath& shared) {
  assert(lines_.empty() && runs_.size() == 0);
  caches_ = caches;
  tally_ = tally;
  shared_ = &shared;
  if (column_stepper_) column_stepper_->forget();
  for (int at = levels_; Translation& translation : translations_)
    translation.select(*caches[at++], tally);
}

void PrivatePath::take(std::span<const Request> requests) {
  for (Translation& translation : translations_) translation.take(requests);
  effort_ += look_up_effort * translations_.size() * requests.size();
  if (requests.size() >= fewest_sifted && gathers() && --sifting_rest_ < 0) return sift(requests);
  if (lines_.empty() && (in_runs_ || 2 * std::ssize(requests) > RequestBuffer::capacity))
    return descend(requests);
  std::ranges::copy(requests, lines_.reserve(std::ssize(requests)));
  lines_.commit(std::ssize(requests));
}

/// Leaves out each access to the line that its set has seen last, unless it is the first write. The
/// cache would find that it changes nothing, but takes longer over it.
void PrivatePath::sift(std::span<const Request> requests) {
  constexpr std::size_t place_count = 64;
  constexpr int rest_count = 8;
  const Geometry& first = stepper_->geometry();
  const int shift = address_shift + std::countr_zero(static_cast<std::uint64_t>(first.line));
  const std::uint64_t places = std::min<std::uint64_t>(first.sets & -first.sets, place_count) - 1;
  std::array<Request, place_count> newest;  // A line above a bit that is set unless it was written.
  newest.fill(~Request{0});
  Request* const begin = lines_.reserve(std::ssize(requests));
  Request* out = begin;
  for (const Request request : requests) {
    const Request line = request >> shift, own = 2 * line + (~request & write_kind);
    *out = request;
    out += own - std::exchange(newest[line & places], own) > (own & 1) ? 1 : 0;
  }
  if (4 * (out - begin) > 3 * std::ssize(requests)) sifting_rest_ = rest_count;
  sifting_rest_ = std::max(sifting_rest_, 0);
  lines_.commit(out - begin);
}

void PrivatePath::walk(std::span<const Stream> streams, std::int64_t trips) {
  for (Translation& translation : translations_) translation.walk(streams, trips);
  effort_ += stream_effort * (1 + translations_.size()) * streams.size();
  const std::int64_t stride = run_stepper_ ? run_stepper_->common_stride(streams) : 0;
  if (stride == 0) {
    if (!walk_columns(streams, trips)) stepper_->walk(streams, trips);
    return;
  }
  if (trips <= most_trips_in_runs) return walk_in_step(streams, trips, stride);
  std::vector<Stream> rest(streams.begin(), streams.end());
  for (; trips > 0; trips -= most_trips_in_runs) {
    walk_in_step(rest, std::min(trips, most_trips_in_runs), stride);
    for (Stream& stream : rest) stream.address = stream.address_at(most_trips_in_runs);
  }
}

void PrivatePath::gather(std::span<const Source> sources, std::int64_t trips) {
  for (Translation& translation : translations_) translation.gather(sources, trips);
  step_gather(sources, trips, stepper_->geometry(), lines_);
}

void PrivatePath::finish() {
  lines_.drain();
  descend_runs();
  for (Translation& translation : translations_) translation.finish();
}

/// Notes what runs save, in lines, or what single accesses would cost the bands.
inline void PrivatePath::weigh(std::int64_t gain) {
  balance_ = std::clamp(balance_ + gain, -patience_, patience_);
  if (balance_ == patience_) in_runs_ = true;
  if (balance_ == -patience_) in_runs_ = false;
}

inline void PrivatePath::walk_in_step(std::span<const Stream> streams, std::int64_t trips,
                                      std::int64_t stride) {
  const std::int64_t lines = trips * std::abs(stride) >> blocks_->line_shift;
  const std::int64_t gain = (lines - 1) * std::ssize(streams);
  if (in_runs_) lines_.drain();
  if (!in_runs_ || !run_stepper_->walk(streams, trips, stride, runs_)) {
    if (!in_runs_) weigh((1 + lines_per_single) * gain);  // They are about to count as singles.
    return stepper_->walk(streams, trips);
  }
  weigh(gain);
  if (runs_.size() >= runs_in_batch) descend_runs();
}

bool PrivatePath::walk_columns(std::span<const Stream> streams, std::int64_t trips) {
  const auto leaps = [&](const Stream& stream) {
    return std::abs(stream.stride) > stepper_->geometry().line;
  };
  if (!column_stepper_ || in_runs_ || std::ranges::none_of(streams, leaps) ||
      !column_stepper_->takes(streams, trips, *caches_[0]))
    return false;
  lines_.drain();
  descend_runs();
  weigh(-lines_per_single * trips);
  descend_from(1, column_stepper_->walk(streams, trips, *caches_[0], tally_));
  return true;
}

void PrivatePath::descend_runs() {
  if (runs_.size() == 0) return;
  if (column_stepper_) column_stepper_->forget();
  RunList* from = &runs_;
  RunList* to = &onward_runs_;
  for (Cache* const cache : caches_.first(levels_)) {
    effort_ += run_effort * from->size();
    cache->take(from->all(), *to, tally_);
    from->clear();
    std::swap(from, to);
  }
  effort_ += run_effort * shared_->stages() * from->size();
  shared_->take(from->all());
  from->clear();
}

void PrivatePath::descend(std::span<const Request> requests) {
  if (blocks_) weigh(-lines_per_single * std::ssize(requests));
  if (in_runs_) {
    Run* out = runs_.reserve(requests.size());
    for (const Request request : requests) *out++ = blocks_->run_of(request);
    runs_.commit(out);
    if (runs_.size() >= runs_in_batch) descend_runs();
    return;
  }
  descend_runs();
  if (column_stepper_) column_stepper_->note(requests);
  descend_from(0, requests);
}

void PrivatePath::descend_from(int first, std::span<const Request> requests) {
  if (levels_ == 0) onward_[0].assign(requests.begin(), requests.end());
  std::span<Request> onward = onward_[0];
  for (int level = first; level < levels_; ++level) {
    effort_ += request_effort * requests.size();
    requests = onward = caches_[level]->take(requests, onward_[level % 2], tally_);
    if (onward.empty()) return;
  }
  effort_ += request_effort * shared_->stages() * onward.size();
  shared_->take(onward);
}

}  // namespace loopcast::cost
