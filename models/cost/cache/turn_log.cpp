#include "models/cost/cache/turn_log.hpp"

#include <array>

namespace loopcast::cost {
namespace {

/// As runs, so many lines cost as much as one search.
constexpr std::int64_t kLinesForASearch = 8;
constexpr std::int64_t kSearchesToStartAStream = 4;

}  // namespace

/// Reserved memory costs nothing until it is touched, where a list that grows is copied.
TurnLog::TurnLog(std::int64_t line_bytes, std::size_t most_bytes)
    : line_bytes_(line_bytes), most_bytes_(most_bytes) {
  calls_.reserve(most_bytes / sizeof(Call));
  events_.reserve(most_bytes / sizeof(Event));
  streams_.reserve(most_bytes / sizeof(Stream));
  sources_.reserve(most_bytes / sizeof(KeptSource));
}

void TurnLog::add(Call::Kind kind, std::size_t end, std::size_t count, std::int64_t trips,
                  std::int64_t effort) {
  calls_.push_back({kind, static_cast<std::uint32_t>(end - count),
                    static_cast<std::uint32_t>(count), trips, effort});
  effort_ += effort;
}

void TurnLog::take(std::span<const Event> events) {
  events_.insert(events_.end(), events.begin(), events.end());
  add(Call::Kind::Take, events_.size(), events.size(), 0, std::ssize(events));
}

void TurnLog::walk(std::span<const Stream> streams, std::int64_t trips) {
  std::int64_t effort = kSearchesToStartAStream * std::ssize(streams);
  for (const Stream& stream : streams) {
    streams_.push_back(stream);
    const std::int64_t size = std::abs(stream.stride);
    effort += size > line_bytes_ ? trips : trips * size / (line_bytes_ * kLinesForASearch);
  }
  add(Call::Kind::Walk, streams_.size(), streams.size(), trips, effort);
}

void TurnLog::gather(std::span<const Source> sources, std::int64_t trips) {
  std::int64_t effort = kSearchesToStartAStream * std::ssize(sources);
  for (const Source& source : sources) {
    sources_.push_back({source, events_.size()});
    if (source.events == nullptr) continue;
    events_.insert(events_.end(), source.events, source.events + trips);
    effort += trips;
  }
  add(Call::Kind::Gather, sources_.size(), sources.size(), trips, effort);
}

void TurnLog::clear() {
  calls_.clear();
  events_.clear();
  streams_.clear();
  sources_.clear();
  effort_ = 0;
}

bool TurnLog::full() const {
  return std::span(calls_).size_bytes() + std::span(events_).size_bytes() +
             std::span(streams_).size_bytes() + std::span(sources_).size_bytes() >=
         most_bytes_;
}

void TurnLog::play(std::size_t call, PrivatePath& path) const {
  const auto [kind, first, count, trips, effort] = calls_[call];
  if (kind == Call::Kind::Take) return path.take(std::span(events_).subspan(first, count));
  if (kind == Call::Kind::Walk) return path.walk(std::span(streams_).subspan(first, count), trips);
  thread_local std::array<Source, Source::kMost> sources;
  for (std::size_t index = 0; index < count; ++index) {
    const KeptSource& kept = sources_[first + index];
    sources[index] = kept.source;
    if (kept.source.events != nullptr) sources[index].events = &events_[kept.first_event];
  }
  path.gather(std::span(sources).first(count), trips);
}

}  // namespace loopcast::cost
