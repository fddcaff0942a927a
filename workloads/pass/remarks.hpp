// Why LLVM's vectorizer left a loop alone, in its own words.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/LLVMContext.h>

#include <string>

namespace loopcast::pass {

/// Before optimization. All other diagnostics still reach the compiler's own handler.
void collect_remarks(llvm::LLVMContext& context);
/// Empty if the vectorizer gave no obstacle.
std::string why_scalar(const llvm::Loop& loop);

}  // namespace loopcast::pass
