// The part of the tracer that takes records which repeat as one nest. It counts as if it had taken
// them one at a time.
#include <algorithm>

#include "sim/execute/trace/tracer.hpp"

namespace loopcast::executing {
namespace {

using probes::Probe;

constexpr std::int64_t fewest_periods = 3, fewest_accesses = 96;
/// Finding a nest's footprints costs as much, for each of its references, as so many accesses.
constexpr std::int64_t accesses_per_item = 24;
constexpr std::uint64_t nest_effort = 300, item_effort = 150;

}  // namespace

/// Whether each of the record's references moves evenly within one array, and its outcome stays.
bool Tracer::repeats_evenly(const Record& record, std::int64_t period, std::int64_t periods) const {
  const auto step = [&](int word) { return record.words[word] - record.words[word - period]; };
  if (step(0) != 0) return false;
  if (record.probe->kind != Probe::Kind::Accesses &&
      step(record.is_loop() ? 1 : record.probe->words - 1) != 0)
    return false;
  return std::ranges::all_of(record.references(), [&](const probes::Reference& reference) {
    if (references_.passes_by(reference) || (record.is_loop() && step(reference.word + 1) != 0))
      return false;
    if (step(reference.word) == 0) return true;
    const std::uint64_t first = record.words[reference.word] + reference.offset;
    const std::uint64_t last = first + step(reference.word) * (periods - 1);
    const std::uint64_t length = record.is_loop() ? record.words[reference.word + 1] *
                                                        (record.words[1] * record.probe->copies - 1)
                                                  : 0;
    const auto is_inside = [&](std::uint64_t address) {
      return references_.offset_of(address) != 0;
    };
    return std::ranges::all_of(
               std::array{first - 2 * step(reference.word), last, first + length, last + length},
               is_inside) &&
           references_.array_at(references_.offset_of(first)) ==
               references_.array_at(references_.offset_of(last));
  });
}

/// Leaves the records of the first period in `period_`. Returns its accesses; 0 if it is no use.
std::int64_t Tracer::read_period(const std::uint64_t* first, std::int64_t period,
                                 std::int64_t periods) {
  period_.clear();
  std::int64_t accesses = 0;
  const std::uint64_t* next = first;
  for (; next < first + period; next += period_.back().probe->words) {
    Frame& frame = tree_.frame_at(frame_words(*next));
    const Record record{&frame, &frame.function->probes[*next >> probes::frame_bits], next};
    if (!repeats_evenly(record, period, periods)) return 0;
    // A reference that comes twice must keep its distance from itself, or its tags could change.
    const auto twin = std::ranges::find(period_.rbegin(), period_.rend(), *next,
                                        [](const Record& one) { return *one.words; });
    for (int word = 1; twin != period_.rend() && word < record.probe->words; ++word) {
      if (next[word] - next[word - period] != twin->words[word] - twin->words[word - period])
        return 0;
    }
    period_.push_back(record);
    accesses += 1 + record.probe->references *
                        (record.is_loop() ? std::min<std::int64_t>(
                                                static_cast<std::int64_t>(next[1]), fewest_accesses)
                                          : 1);
  }
  return next == first + period ? accesses : 0;
}

void Tracer::add_accesses(const Record& record, std::int64_t period, std::int64_t periods) {
  Trail* const trails = References::trails_of(*record.frame, core_);
  for (int index = record.probe->first_reference;
       const probes::Reference& reference : record.references()) {
    const std::uint64_t* const word = record.words + reference.word;
    const std::uint64_t offset = references_.offset_of(*word + reference.offset);
    const auto step = static_cast<std::int64_t>(*word - word[-period]);
    const cost::Request tag =
        references_.single(record, reference, index, trails[index], offset, periods);
    ++index;
    for (std::int64_t part = 0; part < reference.bytes; part += line_)
      nest_.push_back({.address = offset + part, .tag = tag, .strides = {step}});
    const std::uint64_t grain = offset | step | line_;
    if ((grain & -grain) < std::min<std::uint64_t>(reference.bytes, line_))
      nest_.push_back({.address = offset + reference.bytes - 1, .tag = tag, .strides = {step}});
    if (updates(reference)) updates_.push_back({offset, step, tag});
  }
}

void Tracer::add_loop(const Record& record, std::int64_t period, std::int64_t periods) {
  const std::int64_t steps = static_cast<std::int64_t>(record.words[1]) * record.probe->copies;
  if (steps == 0 || record.probe->references == 0) return;
  Trail* const trails = References::trails_of(*record.frame, core_);
  const std::size_t loop = nest_.size();
  nest_.push_back({.trips = steps, .level = 1});
  last_items_.clear();
  for (int index = record.probe->first_reference;
       const probes::Reference& reference : record.references()) {
    const std::uint64_t* const word = record.words + reference.word;
    const auto step = static_cast<std::int64_t>(*word - word[-period]);
    streams_.clear();
    ends_.clear();
    add_streams(reference, references_.walk(record, index, trails[index], 0, steps, periods));
    ++index;
    for (const cost::Stream& stream : streams_)
      nest_.push_back(
          {.address = stream.address, .tag = stream.tag, .strides = {step, stream.stride}});
    for (const cost::Request end : ends_)
      last_items_.push_back({.address = end >> cost::address_shift,
                             .tag = end & (cost::slot_mask | cost::kind_mask),
                             .strides = {step}});
  }
  nest_[loop].size = static_cast<int>(nest_.size() - loop - 1);
  nest_.insert(nest_.end(), last_items_.begin(), last_items_.end());
}

/// Once its history holds nothing but right guesses, and its counters have had time to reach their
/// ends, further periods change nothing.
void Tracer::predict_periods(std::int64_t periods) {
  constexpr std::int64_t settling_periods = 10, value_history = 4;
  std::erase_if(period_,
                [](const Record& record) { return record.probe->kind == Probe::Kind::Accesses; });
  const std::int64_t branches = std::ranges::count(
      period_, Probe::Kind::Branch, [](const Record& record) { return record.probe->kind; });
  const std::int64_t enough =
      settling_periods + std::max(value_history, branches > 0 ? 63 / branches + 1 : 0);
  for (std::int64_t done = 0, right = 0; done < periods && right < enough && !period_.empty();
       ++done) {
    ++right;
    for (const Record& record : period_) right = predict(record) ? 0 : right;
  }
}

std::int64_t Tracer::take_periods(const std::uint64_t* first, const std::uint64_t* end,
                                  std::int64_t period) {
  const std::int64_t periods = count_periods(first, end, period);
  if (periods < fewest_periods) return 0;
  std::int64_t gain = read_period(first, period, periods) * periods - fewest_accesses;
  for (const Record& record : period_) gain -= accesses_per_item * record.probe->references;
  if (gain < 0) return 0;
  nest_.assign(1, {.trips = periods});
  updates_.clear();
  for (const Record& record : period_)
    record.is_loop() ? add_loop(record, period, periods) : add_accesses(record, period, periods);
  nest_.front().size = static_cast<int>(nest_.size()) - 1;
  for (const Record& record : period_) {
    Trail* trail = References::trails_of(*record.frame, core_) + record.probe->first_reference;
    for (const probes::Reference& reference : record.references()) {
      const std::uint64_t* const word = record.words + reference.word;
      const std::uint64_t address = word[(periods - 1) * period] + reference.offset;
      const std::uint64_t length =
          record.is_loop() ? word[1] * (record.words[1] * record.probe->copies - 1) : 0;
      if (*word != word[-period] && (!record.is_loop() || record.words[1] > 0))
        trail->last = references_.offset_of(address + length);
      ++trail;
    }
  }
  cost::MemorySystem& memory = *memory_;
  if (nest_.size() > 1) memory.walk_nest(nest_);
  for (std::int64_t done = 0; done < periods && !updates_.empty(); ++done) {
    for (const cost::Stream& update : updates_) memory.update(update.at(done));
  }
  predict_periods(periods);
  effort_ += nest_effort + item_effort * nest_.size() + periods * period;
  return periods * period;
}

}  // namespace loopcast::executing
