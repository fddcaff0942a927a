// Where builds, calibrations and trainings are kept between runs.
#pragma once

#include <filesystem>
#include <string_view>

namespace loopcast {

/// `part` below $XDG_CACHE_HOME/loopcast or ~/.cache/loopcast, created if need be.
std::filesystem::path cache_folder(std::string_view part);

}  // namespace loopcast
