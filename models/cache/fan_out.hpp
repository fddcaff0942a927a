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
  void update(Request request) override {
    for (MemorySystem* member : members) member->update(request);
  }
  void write_around(Request request) override {
    for (MemorySystem* member : members) member->write_around(request);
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
  void take(std::span<const Request> requests) override {
    for (MemorySystem* member : members) member->access(requests);
  }
};

}  // namespace loopcast::cost
