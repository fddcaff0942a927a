// The links of a network, as they are shared among the transfers that cross them.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <utility>

#include "models/network/network.hpp"

namespace loopcast::engine {

struct Transfer {
  int id = 0;
  int from_node = 0, to_node = 0;
  double start_s = 0;
  double alone_s = 0;  ///< What it takes with the links to itself.
};

/// Decides when transfers end, given that they compete for links. Each level of the setting
/// `contention` has a factory below. A run with distributed arrays chooses one, and lends it to
/// `Messages`.
///
/// The caller starts the transfers that it knows of, and then calls `run`. That reports each end to
/// a callback, which may start further transfers. Once `run` has returned, the fabric is empty and
/// can serve another replay. The `NetworkModel` must outlive it.
class Fabric {
 public:
  /// Is called when a transfer ends. It may start others, but none before that time.
  using Done = std::function<void(int id, double end_s)>;

  virtual ~Fabric() = default;
  virtual void start(const Transfer& transfer) = 0;
  /// Runs until no transfer is left. The next run starts from time 0 again.
  virtual void run(const Done& done) = 0;
};

using NodePairs = std::set<std::pair<int, int>>;

/// Every transfer has the links to itself.
std::unique_ptr<Fabric> make_free_fabric();
/// See `cost::LinkQueues`.
std::unique_ptr<Fabric> make_queued_fabric(cost::NetworkModel& network, bool every_link);
/// SimGrid shares every link fairly. Only the routes between `pairs` are built. SimGrid's engine
/// can start only once in a process, so this returns null if it has already started.
std::unique_ptr<Fabric> make_shared_fabric(cost::NetworkModel& network, const NodePairs& pairs);

}  // namespace loopcast::engine
