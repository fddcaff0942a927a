// The fabrics that need no solver.
#include "sim/engine/fabric.hpp"

#include <algorithm>
#include <deque>
#include <queue>
#include <tuple>
#include <vector>

namespace loopcast::engine {
namespace {

/// No transfer affects another, so they need not be taken in order of time.
class FreeFabric : public Fabric {
 public:
  void start(const Transfer& transfer) override { waiting_.push_back(transfer); }

  void run(const Done& done) override {
    for (; !waiting_.empty(); waiting_.pop_front()) {
      done(waiting_.front().id, waiting_.front().start_s + waiting_.front().alone_s);
    }
  }

 private:
  std::deque<Transfer> waiting_;
};

class SenderFabric : public Fabric {
 public:
  void start(const Transfer& transfer) override { waiting_.push({transfer, started_++}); }

  void run(const Done& done) override {
    std::vector<double> free_at_s;  // By node, after the host.
    while (!waiting_.empty()) {
      const Transfer next = waiting_.top().transfer;
      waiting_.pop();
      const std::size_t link = next.to_node == cost::host_node ? 0 : next.from_node + 1;
      if (link >= free_at_s.size()) free_at_s.resize(2 * link + 1);
      free_at_s[link] = std::max(free_at_s[link], next.start_s) + next.alone_s;
      done(next.id, free_at_s[link]);
    }
  }

 private:
  struct Entry {
    Transfer transfer;
    std::uint64_t order = 0;

    bool operator<(const Entry& other) const {
      return std::tie(transfer.start_s, order) > std::tie(other.transfer.start_s, other.order);
    }
  };

  std::priority_queue<Entry> waiting_;
  std::uint64_t started_ = 0;
};

}  // namespace

std::unique_ptr<Fabric> make_free_fabric() { return std::make_unique<FreeFabric>(); }
std::unique_ptr<Fabric> make_sender_fabric() { return std::make_unique<SenderFabric>(); }

}  // namespace loopcast::engine
