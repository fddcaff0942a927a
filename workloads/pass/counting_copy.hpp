// Gives an innermost loop a second copy that only counts, for as long as the budget lasts. It keeps
// the budget in a register, and has no probes. Control passes between the two at the loop's head.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Transforms/Utils/ValueMapper.h>

#include <vector>

#include "workloads/pass/emitter.hpp"

namespace loopcast::pass {

/// The plan for one loop's copy. The pass makes it for a loop that `suits`, while LLVM's analyses
/// are still valid, and names what else to `count`. It calls `insert` once, before the original
/// loop gets its probes, so that the copy has none. It calls `reconnect` last, when the whole
/// function has its probes.
class CountingCopy {
 public:
  /// Whether the loop can be copied. The caller must also check that it has no calls that need a
  /// link.
  static bool suits(const llvm::Loop& loop);

  /// Each trip takes `work` off the budget, and adds 1 to the frame's word `trips`.
  CountingCopy(const llvm::Loop& loop, std::int64_t work, int trips);

  /// The copy of this instruction is to be counted in that word.
  void count(llvm::Instruction* at, int word) { counts_.emplace_back(at, word); }
  void insert(Emitter& out);
  /// Has the code after the loop take its values from whichever copy ran last.
  void reconnect();

 private:
  /// A new block that puts the budget and the trips into memory on the way to `next`.
  llvm::BasicBlock* settle(Emitter& out, llvm::BasicBlock* next, llvm::Value* before,
                           llvm::Value* after) const;
  llvm::Value* copy_of(llvm::Value* value);

  llvm::BasicBlock* head_;
  llvm::BasicBlock* latch_;
  std::vector<llvm::BasicBlock*> blocks_;
  llvm::SmallVector<llvm::BasicBlock*> exits_;
  std::int64_t work_;
  int trips_;
  std::vector<std::pair<llvm::Instruction*, int>> counts_;
  llvm::ValueToValueMapTy copies_;
  std::vector<std::pair<llvm::Instruction*, llvm::Instruction*>> values_;  ///< With their copies.
};

}  // namespace loopcast::pass
