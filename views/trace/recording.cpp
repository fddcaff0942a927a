// Rounds a timeline's calls to nanoseconds, and turns them into records and back.
#include "views/trace/recording.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

namespace loopcast::trace {

using Kind = Record::Kind;

Recording::Recording(const std::string& trace_path, Order order, SpoolLimits limits)
    : trace_path_(trace_path), spool_(trace_path, order, limits), texts_(trace_path) {}

/// Instants are rounded, never lengths, so that errors do not pile up along the trace.
std::int64_t Recording::nanoseconds(double time_s) {
  constexpr double longest_s = 9e9;  // Nearly 2^63 ns.
  if (!(time_s < longest_s)) {
    throw Error({trace_path_}, "the run is too long for a trace, which holds 285 years",
                "trace a smaller problem");
  }
  const std::int64_t time_ns = std::llround(std::max(time_s, 0.0) * 1e9);
  duration_ns_ = std::max(duration_ns_, time_ns);
  return time_ns;
}

void Recording::begin(const TimelineHeader& header) {
  header_ = header;
  threads_.resize(header.threads);
}

void Recording::state(int thread, double begin_s, double end_s, ThreadState state,
                      std::span<const std::uint64_t> misses) {
  assert(misses.empty() || misses.size() == header_.counters.size());
  std::int64_t& end_ns = threads_.at(thread).state_end_ns;
  const std::int64_t begin_ns = std::max(end_ns, nanoseconds(begin_s));
  end_ns = std::max(begin_ns, nanoseconds(end_s));
  if (end_ns > begin_ns) {
    spool_.add({begin_ns, end_ns, thread, Kind::State, static_cast<std::uint16_t>(state)});
  }
  for (std::size_t i = 0; i < misses.size(); ++i) {
    spool_.add({end_ns, static_cast<std::int64_t>(misses[i]), thread, Kind::Misses,
                static_cast<std::uint16_t>(i)});
  }
}

void Recording::enter(int thread, double time_s, int scope) {
  assert(scope >= 0 && scope < std::ssize(header_.scopes));
  Thread& own = threads_.at(thread);
  own.scope_time_ns = std::max(own.scope_time_ns, nanoseconds(time_s));
  own.open_scopes.push_back(scope);
  spool_.add({own.scope_time_ns, scope, thread, Kind::Enter});
}

void Recording::leave(int thread, double time_s, int scope) {
  Thread& own = threads_.at(thread);
  assert(!own.open_scopes.empty() && own.open_scopes.back() == scope);
  own.scope_time_ns = std::max(own.scope_time_ns, nanoseconds(time_s));
  own.open_scopes.pop_back();
  spool_.add({own.scope_time_ns, scope, thread, Kind::Leave});
}

void Recording::decision(int thread, double time_s, const std::string& text) {
  spool_.add(
      {nanoseconds(time_s), static_cast<std::int64_t>(texts_.size()), thread, Kind::Decision});
  const std::size_t length = text.size();
  texts_.append(&length, sizeof length);
  texts_.append(text.data(), length);
}

void Recording::message(int from, int to, double sent_s, double received_s, std::uint64_t bytes) {
  const Message message{from,
                        to,
                        nanoseconds(sent_s),
                        nanoseconds(received_s),
                        static_cast<std::int64_t>(bytes),
                        messages_++};
  const auto place = static_cast<std::int64_t>(texts_.size());
  spool_.add({message.sent_ns, place, from, Kind::Send});
  spool_.add({message.received_ns, place, to, Kind::Receive});
  texts_.append(&message, sizeof message);
}

void Recording::end(double time_s) {
  has_ended_ = true;
  nanoseconds(time_s);
  for (int thread = 0; thread < header_.threads; ++thread) {
    for (auto& open = threads_.at(thread).open_scopes; !open.empty(); open.pop_back()) {
      spool_.add({duration_ns_, open.back(), thread, Kind::Leave});
    }
  }
}

void Recording::play(const std::function<void(const Event&)>& take) {
  assert(has_ended_);
  std::vector<std::uint64_t> misses(header_.counters.size());
  std::string text;
  spool_.drain([&](const Record& record) {
    Event event{record.kind, record.thread, record.time_ns};
    switch (record.kind) {
      case Kind::State:
        event.end_ns = record.value;
        event.state = static_cast<ThreadState>(record.detail);
        break;
      case Kind::Enter:
      case Kind::Leave:
        event.scope = static_cast<int>(record.value);
        break;
      case Kind::Misses:  // One reading's records are neighbours in either order.
        misses[record.detail] = record.value;
        if (record.detail + 1U < misses.size()) return;
        event.misses = misses;
        break;
      case Kind::Send:
      case Kind::Receive:
        texts_.read(record.value, &event.message, sizeof event.message);
        break;
      case Kind::Decision: {
        std::size_t length = 0;
        texts_.read(record.value, &length, sizeof length);
        text.resize(length);
        texts_.read(record.value + sizeof length, text.data(), length);
        event.text = text;
      }
    }
    take(event);
  });
}

}  // namespace loopcast::trace
