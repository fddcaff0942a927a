// Where events go once they have left a core's private caches.
#pragma once

#include <span>

#include "models/cost/cache/run.hpp"

namespace loopcast::cost {

class Outlet {
 public:
  Outlet() = default;
  Outlet(const Outlet&) = delete;
  Outlet& operator=(const Outlet&) = delete;
  virtual ~Outlet() = default;

  /// It may overwrite them.
  virtual void take(std::span<Event> events) = 0;
  virtual void take(std::span<const Run> runs) = 0;
};

}  // namespace loopcast::cost
