#include "workloads/pass/layout.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "workloads/probes/protocol.hpp"

namespace loopcast::pass {
namespace {

constexpr std::size_t most_streams = (probes::most_words - 2) / 2;

bool can_compute(const llvm::SCEV* value, const llvm::Loop& loop,
                 llvm::ScalarEvolution& evolution) {
  return !llvm::isa<llvm::SCEVCouldNotCompute>(value) &&
         llvm::SCEVExpander(evolution, "")
             .isSafeToExpandAt(value, loop.getLoopPreheader()->getTerminator());
}

const llvm::SCEV* trips_of(const llvm::Loop& loop, llvm::ScalarEvolution& evolution) {
  if (!loop.isLoopSimplifyForm() || loop.getExitingBlock() != loop.getLoopLatch()) return nullptr;
  const llvm::SCEV* const repeats = evolution.getBackedgeTakenCount(&loop);
  if (!can_compute(repeats, loop, evolution)) return nullptr;
  llvm::Type* const word = llvm::Type::getInt64Ty(loop.getHeader()->getContext());
  return evolution.getAddExpr(evolution.getTruncateOrZeroExtend(repeats, word),
                              evolution.getOne(word));
}

std::optional<std::vector<Stream>> streams_of(const SiteLayout& site,
                                              llvm::ScalarEvolution& evolution) {
  if (site.trips == nullptr || !site.loop->isInnermost()) return {};
  std::vector<Stream> streams;
  for (const auto& [block, part] : site.blocks) {
    if (part != 0 || (block != site.loop->getLoopLatch() && block->getSingleSuccessor() == nullptr))
      return {};
    for (llvm::Instruction& one : *block) {
      if (needs_link(one) || one.isAtomic() || one.isVolatile()) return {};
      for (const Access& access : accesses_of(one)) {
        const auto motion = motion_of(access.address, *site.loop, evolution);
        if (!motion || !can_compute(motion->start, *site.loop, evolution) ||
            !can_compute(motion->stride, *site.loop, evolution))
          return {};
        streams.push_back({*motion, access.reference});
        streams.back().reference.in_place =
            motion->stride->isZero() && rewrites(access, *site.loop, evolution);
      }
    }
  }
  if (streams.size() > most_streams) return {};
  return streams;
}

/// Whether the block runs exactly as often as the first of its site.
bool always_runs(const llvm::BasicBlock* block, const llvm::Loop* loop,
                 const llvm::DominatorTree& tree) {
  if (loop == nullptr) return block->isEntryBlock();
  if (block == loop->getHeader()) return true;
  llvm::SmallVector<llvm::BasicBlock*> ends;
  loop->getExitingBlocks(ends);
  loop->getLoopLatches(ends);
  return llvm::all_of(ends,
                      [&](const llvm::BasicBlock* end) { return tree.dominates(block, end); });
}

bool does_nothing(const llvm::BasicBlock& block) {
  return &*block.getFirstNonPHIIt() == block.getTerminator() &&
         block.getSingleSuccessor() != nullptr;
}

}  // namespace

std::optional<Pass> pass_of(llvm::Instruction& instruction) {
  const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr ||
      (llvm::isa<llvm::IntrinsicInst>(call) && !llvm::isa<llvm::MemIntrinsic>(call)) ||
      !accesses_of(instruction).empty())
    return {};
  return callee_cost(*call).pass;
}

bool needs_link(const llvm::Instruction& instruction) {
  const auto* const call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || call->isInlineAsm()) return false;
  if (llvm::isa<llvm::IntrinsicInst>(call))
    return pass_of(const_cast<llvm::Instruction&>(instruction)).has_value();
  return callee_cost(*call).kind != CalleeCost::Kind::Math;
}

std::vector<SiteLayout> lay_out(llvm::Function& function, const Analyses& analyses,
                                const probes::PassOptions& options, Origins& origins,
                                probes::Function& described) {
  llvm::ScalarEvolution& evolution = analyses.evolution;
  std::vector<SiteLayout> sites(1);
  llvm::DenseMap<const llvm::Loop*, int> numbers{{nullptr, 0}};
  described.sites.push_back({.place = origins.place(function),
                             .iterations_per_trip = 0,
                             .innermost = analyses.loops.empty(),
                             .parts = {{}}});
  for (llvm::Loop* loop : analyses.loops.getLoopsInPreorder()) {
    numbers[loop] = static_cast<int>(sites.size());
    sites.push_back({.loop = loop, .trips = trips_of(*loop, evolution)});
    described.sites.push_back({.parent = numbers.at(loop->getParentLoop()),
                               .loop = origins.loop(*loop),
                               .place = origins.place(loop->getStartLoc()),
                               .iterations_per_trip = iterations_per_trip(*loop, evolution),
                               .countable = sites.back().trips != nullptr,
                               .innermost = loop->isInnermost(),
                               .parts = {{}}});
  }
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    const llvm::Loop* const loop = analyses.loops.getLoopFor(block);
    std::vector<probes::Part>& parts = described.sites[numbers.at(loop)].parts;
    const bool own_part = !always_runs(block, loop, analyses.dominators) && !does_nothing(*block);
    if (own_part) parts.emplace_back();
    sites[numbers.at(loop)].blocks.push_back(
        {block, own_part ? static_cast<int>(parts.size()) - 1 : 0});
  }
  for (std::size_t index = 0; index < sites.size(); ++index) {
    SiteLayout& site = sites[index];
    describe_operations(described.sites[index], site.blocks, site.loop, evolution, options,
                        origins);
    site.streams = streams_of(site, evolution);
    if (site.streams) site.copies = merge_copies(*site.streams, evolution);
  }
  return sites;
}

}  // namespace loopcast::pass
