// Writes the code of the protocol in workloads/probes/protocol.hpp into one function.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <vector>

namespace loopcast::pass {

/// Inserts probes and counters into one LLVM function. The pass first plans all of them, and makes
/// the emitter only then, because new code invalidates LLVM's analyses of the function.
///
/// The constructor adds the code that finds the function's frame on entry. Each later call puts its
/// code just before the instruction `at`, and may split the block there. Pointers to instructions
/// stay valid, but an instruction may end up in another block.
class Emitter {
 public:
  /// Has the function find its frame as it starts.
  Emitter(llvm::Function& function, std::uint64_t key);

  /// Adds `amount`, or 1, to the word of the frame at `index`.
  void count(llvm::Instruction* at, int index, llvm::Value* amount = nullptr);
  llvm::Value* budget(llvm::Instruction* at);
  void set_budget(llvm::Instruction* at, llvm::Value* value);
  /// Takes `work`, if any, off the budget, and writes a record if that is below 0. A vector of
  /// addresses takes a word for each.
  void probe(llvm::Instruction* at, int number, llvm::ArrayRef<llvm::Value*> payload,
             llvm::Value* work);
  /// Says that the next call is made through the link at this index of the frame.
  void link(llvm::Instruction* at, int index);
  /// A function that a library calls again and again must leave the link as it found it.
  void restore_link(llvm::Instruction* at);
  /// Has the host time the call, unless its link knows the callee to be probed.
  void time_if_foreign(llvm::CallBase& call, int link_word);
  /// See `probes::Update`.
  void note_update(llvm::Instruction* at, int index, llvm::Value* address);
  /// Once threads wait for variables, lets a store to one happen in order of time.
  void publish(llvm::Instruction* at);

 private:
  llvm::Value* control(std::size_t offset);
  llvm::Value* word(llvm::Value* base, int index);
  llvm::Value* load(llvm::Value* address);
  llvm::Value* as_words(llvm::Value* value);
  /// Leaves the builder in a block that runs only if `condition` holds, which it seldom does.
  llvm::BasicBlock* seldom(llvm::Value* condition);
  llvm::Value* merge(llvm::Instruction* at, llvm::Value* usual, llvm::Value* rare);

  llvm::IRBuilder<> builder_;
  llvm::Value* first_link_ = nullptr;
  llvm::Value* frame_ = nullptr;
};

}  // namespace loopcast::pass
