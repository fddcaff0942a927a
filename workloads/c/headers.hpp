// The headers that loopcast supplies to clang in place of the system's.
#pragma once

#include <span>
#include <string_view>

#include "common/embedded.hpp"

namespace loopcast::c {

/// Where clang is told that they lie. There is no such folder.
inline constexpr std::string_view own_include_dir = "/loopcast-include";

/// omp.h, which clang may lack, and an assert.h whose assert is a plain call.
std::span<const EmbeddedFile> own_headers();

/// Defines the markers that `prepare_text` writes, and some library functions as __loopcast_NAME.
std::string_view prelude();

}  // namespace loopcast::c
