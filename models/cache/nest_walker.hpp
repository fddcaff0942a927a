// Takes a nest apart into the walks of its innermost loops, and single accesses.
#pragma once

#include <vector>

#include "models/cache/nest.hpp"

namespace loopcast::cost {

class MemorySystem;

class NestWalker {
 public:
  explicit NestWalker(MemorySystem& memory) : memory_(memory) {}
  NestWalker(const NestWalker&) = delete;
  NestWalker& operator=(const NestWalker&) = delete;
  virtual ~NestWalker() = default;

  /// It lies in loops of the levels below `depth`.
  void walk(Nest nest, int depth = 0);

 protected:
  virtual void walk_loop(const NestItem& loop) { iterate(loop, 0, loop.trips); }
  /// So many of the loop's iterations, with each loop inside them handed to `walk_loop`.
  void iterate(const NestItem& loop, std::int64_t first, std::int64_t count);

  MemorySystem& memory_;
  ByLevel iterations_{};  ///< 0 at the levels that it is not in.

 private:
  std::vector<Stream> streams_;
};

}  // namespace loopcast::cost
