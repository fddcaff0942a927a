// The accesses of postponed turns, kept as the calls that made them.
#pragma once

#include <span>
#include <vector>

#include "models/cost/cache/private_path.hpp"

namespace loopcast::cost {

class TurnLog {
 public:
  TurnLog(std::int64_t line_bytes, std::size_t most_bytes);

  void take(std::span<const Event> events);
  void walk(std::span<const Stream> streams, std::int64_t trips);
  void gather(std::span<const Source> sources, std::int64_t trips);
  void clear();

  std::size_t calls() const { return calls_.size(); }
  bool full() const;
  /// What all calls will roughly cost, in searches of a set.
  std::int64_t effort() const { return effort_; }
  std::uint64_t effort_of(std::size_t call) const { return calls_[call].effort; }
  void play(std::size_t call, PrivatePath& path) const;

 private:
  struct Call {
    enum class Kind : std::uint8_t { Take, Walk, Gather };

    Kind kind = Kind::Take;
    std::uint32_t first = 0, count = 0;  ///< In the list of its kind.
    std::int64_t trips = 0, effort = 0;
  };

  struct KeptSource {
    Source source;
    std::size_t first_event = 0;  ///< Its own pointer only tells whether it has a list.
  };

  void add(Call::Kind kind, std::size_t end, std::size_t count, std::int64_t trips,
           std::int64_t effort);

  std::int64_t line_bytes_;
  std::size_t most_bytes_;
  std::vector<Call> calls_;
  std::vector<Event> events_;
  std::vector<Stream> streams_;
  std::vector<KeptSource> sources_;
  std::int64_t effort_ = 0;
};

}  // namespace loopcast::cost
