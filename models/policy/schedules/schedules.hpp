// The factories behind `schedule_kinds`.
#pragma once

#include "models/policy/schedule.hpp"

namespace loopcast::policy {

std::unique_ptr<Schedule> make_static(std::int64_t chunk);
std::unique_ptr<Schedule> make_dynamic(std::int64_t chunk);
std::unique_ptr<Schedule> make_guided(std::int64_t chunk);
std::unique_ptr<Schedule> make_trapezoid(std::int64_t chunk);
std::unique_ptr<Schedule> make_factoring(std::int64_t chunk);
std::unique_ptr<Schedule> make_weighted_factoring(std::int64_t chunk);
std::unique_ptr<Schedule> make_adaptive_factoring(std::int64_t chunk);
std::unique_ptr<Schedule> make_automatic(std::int64_t chunk);

}  // namespace loopcast::policy
