// Finds the workload file that a name, a path or a mapping stands for.
#pragma once

#include "workloads/workload.hpp"

namespace loopcast {

/// A mapping with known keys only, a name, and either `code` or `source`. The options but the
/// parameters are merged in, and paths still lead where they did.
Document describe_workload(const Document& source, const WorkloadOptions& options);

/// Makes the description's paths hold from any folder.
void make_paths_absolute(Document& description);

/// The items of a list, or a lone scalar as one item. `node` may be null.
std::vector<Document> one_or_more(const Document* node);

}  // namespace loopcast
