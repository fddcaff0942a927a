#include "models/cache/nest_walker.hpp"

#include <algorithm>

#include "models/cache/memory_system.hpp"

namespace loopcast::cost {

void NestWalker::walk(Nest nest, int depth) {
  for_each_outermost(nest, [&](const NestItem& item) {
    if (!item.is_loop())
      return memory_.access(item.address_at(iterations_, depth) << address_shift | item.tag);
    walk_loop(item);
    iterations_[item.level] = 0;
  });
}

void NestWalker::iterate(const NestItem& loop, std::int64_t first, std::int64_t count) {
  std::int64_t& iteration = iterations_[loop.level] = first;
  if (std::ranges::any_of(loop.body(), &NestItem::is_loop)) {
    for (; iteration < first + count; ++iteration) walk(loop.body(), loop.level + 1);
    return;
  }
  streams_.clear();
  for (const NestItem& access : loop.body())
    streams_.push_back(
        {access.address_at(iterations_, loop.level + 1), access.strides[loop.level], access.tag});
  memory_.walk(streams_, count);
}

}  // namespace loopcast::cost
