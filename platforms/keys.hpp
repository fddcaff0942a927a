// The keys of a machine file, other than its fields.
#pragma once

#include "common/keys.hpp"

namespace loopcast {

inline constexpr Key machine_file_keys[] = {
    format_key,
    {"name", Holds::Value, "For the results"},
    {"description", Holds::Value, "For the reader"},
    {"extends", Holds::Other, "The catalog machine or file into which this one merges"},
    {"sources", Holds::NamedValues, "By path, where the figures come from"},
    {"caches", Holds::Other, "The levels, by names such as L1"},
    {"tlb", Holds::Other, "The last level of the TLB"},
};

}  // namespace loopcast
