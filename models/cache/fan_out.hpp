// Gives the same accesses to the memories of several machines.
#pragma once

#include <vector>

#include "models/cache/memory_system.hpp"

namespace loopcast::cost {

/// Each of its `members` is selected, extended and asked for its effort by itself.
class FanOut final : public MemorySystem {
 public:
  std::vector<MemorySystem*> members;

  void select(int /*core*/, const Tally& /*tally*/) override {}
  void update(Event event) override {
    for (MemorySystem* member : members) member->update(event);
  }
  void write_around(Event event) override {
    for (MemorySystem* member : members) member->write_around(event);
  }
  void walk(std::span<const Stream> streams, std::int64_t trips) override {
    accesses_.drain();
    for (MemorySystem* member : members) member->walk(streams, trips);
  }
  void walk_nest(Nest nest) override {
    accesses_.drain();
    for (MemorySystem* member : members) member->walk_nest(nest);
  }
  void finish() override {
    accesses_.drain();
    for (MemorySystem* member : members) member->finish();
  }

 private:
  void take(std::span<const Event> events) override {
    for (MemorySystem* member : members) member->access(events);
  }
};

}  // namespace loopcast::cost
