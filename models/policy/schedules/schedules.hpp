// The factories behind `schedule_kinds`.
#pragma once

#include "models/policy/schedule.hpp"

namespace loopcast::policy {

std::unique_ptr<Schedule> make_static(std::int64_t chunk);
std::unique_ptr<Schedule> make_dynamic(std::int64_t chunk);
std::unique_ptr<Schedule> make_guided(std::int64_t chunk);

}  // namespace loopcast::policy
