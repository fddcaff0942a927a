// The machine instructions that a site's optimized code will become, and what each waits for.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>

#include <span>

#include "workloads/pass/library.hpp"
#include "workloads/pass/survey.hpp"
#include "workloads/probes/options.hpp"

namespace loopcast::pass {

struct CountedBlock {
  llvm::BasicBlock* block = nullptr;
  int part = 0;
};

/// Fills in the site's operations and lanes, and its parts' accesses and flops. Each of `blocks`
/// comes after those that dominate it. `loop` is null for the code outside loops.
void describe_operations(probes::SiteDescription& site, std::span<const CountedBlock> blocks,
                         const llvm::Loop* loop, llvm::ScalarEvolution& evolution,
                         const probes::PassOptions& options, Origins& origins);

/// Describes one step of a library's pass over elements of so many bytes.
void describe_step(probes::SiteDescription& site, const Pass& pass, int bytes);

}  // namespace loopcast::pass
