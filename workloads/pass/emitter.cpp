#include "workloads/pass/emitter.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <cstddef>

#include "workloads/pass/rewrites.hpp"
#include "workloads/probes/protocol.hpp"

namespace loopcast::pass {

using probes::Control;

Emitter::Emitter(llvm::Function& function, std::uint64_t key) : builder_(function.getContext()) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  // Only in the first block does a local have a fixed place in the stack.
  llvm::Instruction* const at = &*entry.getFirstNonPHIOrDbgOrAlloca();
  for (llvm::Instruction& one :
       llvm::make_early_inc_range(llvm::make_range(at->getIterator(), entry.end()))) {
    const auto* const local = llvm::dyn_cast<llvm::AllocaInst>(&one);
    if (local != nullptr && local->isStaticAlloca()) one.moveBefore(at->getIterator());
  }
  builder_.SetInsertPoint(at);
  first_link_ = builder_.CreateLoad(builder_.getPtrTy(), control(offsetof(Control, link)));
  llvm::Value* const last =
      builder_.CreateLoad(builder_.getPtrTy(), word(first_link_, probes::LinkFrame));
  seldom(builder_.CreateICmpNE(load(word(last, probes::FrameKey)), builder_.getInt64(key)));
  frame_ =
      merge(at, last,
            call_hook(builder_, "__loopcast_enter", {builder_.getInt64(key)}, builder_.getPtrTy()));
}

llvm::Value* Emitter::control(std::size_t offset) {
  return builder_.CreateIntToPtr(builder_.getInt64(probes::control_address + offset),
                                 builder_.getPtrTy());
}

llvm::Value* Emitter::word(llvm::Value* base, int index) {
  return builder_.CreateConstInBoundsGEP1_64(builder_.getInt64Ty(), base, index);
}

llvm::Value* Emitter::load(llvm::Value* address) {
  return builder_.CreateLoad(builder_.getInt64Ty(), address);
}

llvm::BasicBlock* Emitter::seldom(llvm::Value* condition) {
  llvm::Instruction* const end = llvm::SplitBlockAndInsertIfThen(
      condition, builder_.GetInsertPoint(), false,
      llvm::MDBuilder(builder_.getContext()).createUnlikelyBranchWeights());
  builder_.SetInsertPoint(end);
  return end->getParent();
}

/// Right after `seldom`, which split the block before `at`.
llvm::Value* Emitter::merge(llvm::Instruction* at, llvm::Value* usual, llvm::Value* rare) {
  llvm::BasicBlock* const side = builder_.GetInsertBlock();
  builder_.SetInsertPoint(at);
  llvm::PHINode* const merged = builder_.CreatePHI(usual->getType(), 2);
  merged->addIncoming(usual, side->getSinglePredecessor());
  merged->addIncoming(rare, side);
  return merged;
}

/// An address is computed afresh, or the usual path would have to keep it in a register.
llvm::Value* Emitter::as_words(llvm::Value* value) {
  if (auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(value))
    value = builder_.Insert(address->clone());
  if (value->getType()->isPtrOrPtrVectorTy()) return value;
  return builder_.CreateIntCast(value, builder_.getInt64Ty(), !value->getType()->isIntegerTy(1));
}

void Emitter::count(llvm::Instruction* at, int index, llvm::Value* amount) {
  builder_.SetInsertPoint(at);
  llvm::Value* const counter = word(frame_, index);
  builder_.CreateStore(
      builder_.CreateAdd(load(counter), amount != nullptr ? amount : builder_.getInt64(1)),
      counter);
}

llvm::Value* Emitter::budget(llvm::Instruction* at) {
  builder_.SetInsertPoint(at);
  return load(control(offsetof(Control, budget)));
}

void Emitter::set_budget(llvm::Instruction* at, llvm::Value* value) {
  builder_.SetInsertPoint(at);
  builder_.CreateStore(value, control(offsetof(Control, budget)));
}

void Emitter::probe(llvm::Instruction* at, int number, llvm::ArrayRef<llvm::Value*> payload,
                    llvm::Value* work) {
  builder_.SetInsertPoint(at);
  llvm::Value* const budget = control(offsetof(Control, budget));
  llvm::Value* left = load(budget);
  if (work != nullptr) builder_.CreateStore(left = builder_.CreateSub(left, work), budget);
  seldom(builder_.CreateIsNeg(left));
  llvm::Value* const cursor = control(offsetof(Control, cursor));
  llvm::Value* const record = builder_.CreateLoad(builder_.getPtrTy(), cursor);
  const std::uint64_t mark = static_cast<std::uint64_t>(number) << probes::frame_bits;
  builder_.CreateStore(
      builder_.CreateOr(builder_.CreatePtrToInt(frame_, builder_.getInt64Ty()), mark), record);
  int size = 1;
  for (llvm::Value* value : payload) {
    builder_.CreateAlignedStore(as_words(value), word(record, size), llvm::Align(8));
    const auto* const vector = llvm::dyn_cast<llvm::FixedVectorType>(value->getType());
    size += vector != nullptr ? static_cast<int>(vector->getNumElements()) : 1;
  }
  llvm::Value* const next = word(record, size);
  builder_.CreateStore(next, cursor);
  llvm::Value* due = builder_.CreateICmpUGT(
      next, builder_.CreateLoad(builder_.getPtrTy(), control(offsetof(Control, full))));
  if (work != nullptr)
    due = builder_.CreateOr(
        due, builder_.CreateICmpSLT(load(budget), load(control(offsetof(Control, floor)))));
  seldom(due);
  call_hook(builder_, "__loopcast_tick");
}

void Emitter::link(llvm::Instruction* at, int index) {
  builder_.SetInsertPoint(at);
  builder_.CreateStore(word(frame_, index), control(offsetof(Control, link)));
}

void Emitter::restore_link(llvm::Instruction* at) {
  builder_.SetInsertPoint(at);
  builder_.CreateStore(first_link_, control(offsetof(Control, link)));
}

void Emitter::time_if_foreign(llvm::CallBase& call, int link_word) {
  builder_.SetInsertPoint(&call);
  llvm::Value* const callee = call.getCalledOperand();
  seldom(builder_.CreateICmpNE(
      callee,
      builder_.CreateLoad(builder_.getPtrTy(), word(frame_, link_word + probes::LinkCallee))));
  llvm::Value* const timed =
      merge(&call, builder_.getInt32(0),
            call_hook(builder_, "__loopcast_call", {callee}, builder_.getInt32Ty()));
  if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&call)) {
    llvm::BasicBlock* const after =
        llvm::BasicBlock::Create(call.getContext(), "", call.getFunction());
    invoke->getNormalDest()->replacePhiUsesWith(call.getParent(), after);
    builder_.SetInsertPoint(after);
    builder_.SetInsertPoint(builder_.CreateBr(invoke->getNormalDest()));
    invoke->setNormalDest(after);
  } else {
    builder_.SetInsertPoint(call.getNextNode());
  }
  seldom(builder_.CreateIsNotNull(timed));
  call_hook(builder_, "__loopcast_return");
}

void Emitter::note_update(llvm::Instruction* at, int index, llvm::Value* address) {
  builder_.SetInsertPoint(at);
  llvm::Value* const last = word(frame_, index);
  llvm::Value* const again =
      builder_.CreateICmpEQ(builder_.CreateLoad(builder_.getPtrTy(), last), address);
  builder_.CreateStore(address, last);
  count(at, index + 1, builder_.CreateZExt(again, builder_.getInt64Ty()));
}

void Emitter::publish(llvm::Instruction* at) {
  builder_.SetInsertPoint(at);
  seldom(builder_.CreateIsNotNull(load(control(offsetof(Control, polled)))));
  call_hook(builder_, "__loopcast_publish");
}

}  // namespace loopcast::pass
