// An external merge sort: records go to disk in sorted runs and come back as one sorted stream.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "views/trace/files.hpp"

namespace loopcast::trace {

struct Record {
  enum class Kind : std::uint16_t { State, Enter, Leave, Misses, Decision, Send, Receive };

  std::int64_t time_ns = 0;
  std::int64_t value = 0;  ///< A state's end, a scope, a count, or where a text or a message lies.
  std::int32_t thread = 0;
  Kind kind = Kind::State;
  std::uint16_t detail = 0;    ///< A ThreadState, or a counter.
  std::uint64_t sequence = 0;  ///< Set by the spool; it keeps one thread's ties in order.
};

enum class Order { ByTime, ByThread };

struct SpoolLimits {
  std::size_t records = 1 << 17;  ///< Held in memory: 4 MiB.
  std::size_t fan_in = 256;       ///< Runs merged at once.
};

/// Sorts more records than fit in memory. A `Recording` owns one, and calls `add` for each record
/// as the run goes on. It then calls `drain` once, after which nothing may be added. The records
/// wait in a scratch file that goes away with this object.
class Spool {
 public:
  Spool(const std::string& trace_path, Order order, SpoolLimits limits);

  void add(Record record);
  /// Hands over every record, in order.
  void drain(const std::function<void(const Record&)>& take);

 private:
  struct Run {
    std::uint64_t first = 0;  ///< In records from the start of the file.
    std::uint64_t end = 0;
  };

  bool before(const Record& a, const Record& b) const;
  std::uint64_t records_on_disk() const { return file_.size() / sizeof(Record); }
  void write_held();
  void spill();
  void merge(std::span<const Run> runs, const std::function<void(const Record&)>& take) const;

  Order order_;
  SpoolLimits limits_;
  ScratchFile file_;
  std::vector<Record> held_;
  std::vector<Run> runs_;
  std::uint64_t added_ = 0;
  bool is_drained_ = false;
};

}  // namespace loopcast::trace
