#include "workloads/pass/counting_copy.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include <cassert>

namespace loopcast::pass {

bool CountingCopy::suits(const llvm::Loop& loop) {
  constexpr std::size_t most_instructions = 2000;
  std::size_t size = 0;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    size += block->size();
    const auto is_plain = [](const llvm::Instruction& one) {
      return !one.isAtomic() && !one.isVolatile() && !llvm::isa<llvm::AllocaInst>(one) &&
             !one.getType()->isTokenTy();
    };
    if (!llvm::isa<llvm::BranchInst, llvm::SwitchInst>(block->getTerminator()) ||
        !llvm::all_of(*block, is_plain))
      return false;
  }
  return loop.isInnermost() && loop.isLoopSimplifyForm() && loop.isSafeToClone() &&
         llvm::pred_size(loop.getHeader()) == 2 && size <= most_instructions;
}

CountingCopy::CountingCopy(const llvm::Loop& loop, std::int64_t work, int trips)
    : head_(loop.getHeader()),
      latch_(loop.getLoopLatch()),
      blocks_(loop.block_begin(), loop.block_end()),
      work_(work),
      trips_(trips) {
  loop.getUniqueExitBlocks(exits_);
}

llvm::Value* CountingCopy::copy_of(llvm::Value* value) {
  llvm::Value* const copy = copies_.lookup(value);
  return copy != nullptr ? copy : value;
}

llvm::BasicBlock* CountingCopy::settle(Emitter& out, llvm::BasicBlock* next, llvm::Value* before,
                                       llvm::Value* after) const {
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(head_->getContext(), "", head_->getParent()));
  llvm::Value* const trips =
      builder.CreateExactUDiv(builder.CreateSub(before, after), builder.getInt64(work_));
  llvm::Instruction* const end = builder.CreateBr(next);
  out.set_budget(end, after);
  out.count(end, trips_, trips);
  return end->getParent();
}

void CountingCopy::insert(Emitter& out) {
  assert(copies_.empty());
  // The head keeps only the phis, and chooses the copy.
  llvm::BasicBlock* const body =
      blocks_.emplace_back(head_->splitBasicBlock(head_->getFirstNonPHIIt()));
  if (latch_ == head_) latch_ = body;
  llvm::SmallVector<llvm::BasicBlock*> copied;
  for (llvm::BasicBlock* block : blocks_) {
    copies_[block] =
        copied.emplace_back(llvm::CloneBasicBlock(block, copies_, "", head_->getParent()));
    for (llvm::Instruction& one : *block)
      values_.emplace_back(&one, llvm::cast<llvm::Instruction>(copy_of(&one)));
  }
  llvm::remapInstructionsInBlocks(copied, copies_);
  auto* const head = llvm::cast<llvm::BasicBlock>(copy_of(head_));
  auto* const latch = llvm::cast<llvm::BasicBlock>(copy_of(latch_));
  std::erase_if(values_, [](const auto& pair) { return pair.first->getType()->isVoidTy(); });

  llvm::Value* const budget = out.budget(head_->getTerminator());
  head_->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(head_);
  llvm::Value* const work = builder.getInt64(work_);
  llvm::MDNode* const likely = llvm::MDBuilder(head_->getContext()).createLikelyBranchWeights();
  builder.CreateCondBr(builder.CreateICmpSGE(budget, work), head, body, likely);

  builder.SetInsertPoint(head->getTerminator());
  llvm::PHINode* const left = builder.CreatePHI(budget->getType(), 2);
  llvm::Value* const rest = builder.CreateSub(left, work);
  llvm::BasicBlock* const check =
      llvm::BasicBlock::Create(head_->getContext(), "", head_->getParent());
  llvm::BasicBlock* const spent = settle(out, head_, budget, rest);
  builder.SetInsertPoint(check);
  builder.CreateCondBr(builder.CreateICmpSGE(rest, work), head, spent, likely);
  latch->getTerminator()->replaceSuccessorWith(head, check);
  left->addIncoming(budget, head_);
  left->addIncoming(rest, check);
  for (llvm::PHINode& phi : head_->phis()) {
    auto* const copy = llvm::cast<llvm::PHINode>(copy_of(&phi));
    const int again = copy->getBasicBlockIndex(latch);
    phi.addIncoming(copy->getIncomingValue(again), spent);
    copy->setIncomingBlock(again, check);
    copy->setIncomingBlock(1 - again, head_);
    copy->setIncomingValue(1 - again, &phi);
  }

  for (llvm::BasicBlock* exit : exits_) {
    for (llvm::BasicBlock* block : blocks_) {
      auto* const copy = llvm::cast<llvm::BasicBlock>(copy_of(block));
      if (!llvm::is_contained(llvm::successors(copy), exit)) continue;
      llvm::BasicBlock* const way = settle(out, exit, budget, rest);
      copy->getTerminator()->replaceSuccessorWith(exit, way);
      for (llvm::PHINode& phi : exit->phis())
        phi.addIncoming(copy_of(phi.getIncomingValueForBlock(block)), way);
    }
  }
  for (const auto& [at, word] : counts_)
    out.count(llvm::cast<llvm::Instruction>(copy_of(at)), word);
}

void CountingCopy::reconnect() {
  assert(!copies_.empty());
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> inside{head_};
  for (llvm::SmallVector<const llvm::BasicBlock*> waiting{head_}; !waiting.empty();) {
    for (const llvm::BasicBlock* next : llvm::successors(waiting.pop_back_val())) {
      if (!llvm::is_contained(exits_, next) && inside.insert(next).second) waiting.push_back(next);
    }
  }
  for (const auto& [value, copy] : values_) {
    llvm::SmallVector<llvm::Use*> later;
    for (llvm::Use& use : value->uses()) {
      if (!inside.contains(llvm::cast<llvm::Instruction>(use.getUser())->getParent()))
        later.push_back(&use);
    }
    llvm::SSAUpdater updater;
    updater.Initialize(value->getType(), "");
    updater.AddAvailableValue(value->getParent(), value);
    updater.AddAvailableValue(copy->getParent(), copy);
    for (llvm::Use* use : later) updater.RewriteUse(*use);
  }
}

}  // namespace loopcast::pass
