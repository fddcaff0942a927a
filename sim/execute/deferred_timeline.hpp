// A timeline must be told its threads and scopes first, and an executed program shows them only as
// it runs. So its events wait in a temporary file until the end.
#pragma once

#include <cstdio>
#include <memory>

#include "common/timeline.hpp"

namespace loopcast::executing {

class DeferredTimeline final : public Timeline {
 public:
  explicit DeferredTimeline(Timeline& inner);

  void replay(const TimelineHeader& header, double end_s);

  void state(int thread, double begin_s, double end_s, ThreadState state,
             std::span<const std::uint64_t> misses) override;
  void enter(int thread, double time_s, int scope) override {
    write({Entry::Enter, thread, scope, 0, time_s});
  }
  void leave(int thread, double time_s, int scope) override {
    write({Entry::Leave, thread, scope, 0, time_s});
  }
  void advance(double time_s) override { write({Entry::Advance, 0, 0, 0, time_s}); }
  void message(int from, int to, double sent_s, double received_s, std::uint64_t bytes) override {
    write({Entry::Message, from, to, 1, sent_s, received_s}, {&bytes, 1});
  }
  // The clocks call none of these.
  void begin(const TimelineHeader& /*header*/) override {}
  void decision(int /*thread*/, double /*time_s*/, const std::string& /*text*/) override {}
  void end(double /*time_s*/) override {}

 private:
  struct Entry {
    enum Kind { State, Enter, Leave, Advance, Message };

    Kind kind = State;
    int thread = 0;
    int what = 0;    ///< The state, the scope, or the receiver.
    int misses = 0;  ///< So many counts follow it; for a message, its size.
    double time_s = 0, end_s = 0;
  };

  void write(const Entry& entry, std::span<const std::uint64_t> misses = {});

  Timeline& inner_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

}  // namespace loopcast::executing
