#include "workloads/pass/remarks.hpp"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DiagnosticHandler.h>
#include <llvm/IR/DiagnosticInfo.h>

#include <map>
#include <utility>

namespace loopcast::pass {
namespace {

constexpr llvm::StringRef vectorizer = "loop-vectorize";

/// By the file and the line on which the loop starts.
std::map<std::pair<std::string, unsigned>, std::string> reasons;

/// The vectorizer gives its obstacles at the instructions that cause them, and then its verdict at
/// the loop.
class Collector final : public llvm::DiagnosticHandler {
 public:
  explicit Collector(std::unique_ptr<llvm::DiagnosticHandler> others)
      : others_(std::move(others)) {}

  bool isAnyRemarkEnabled() const override { return true; }
  bool isAnalysisRemarkEnabled(llvm::StringRef pass) const override { return pass == vectorizer; }
  bool isMissedOptRemarkEnabled(llvm::StringRef pass) const override { return pass == vectorizer; }

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    const auto* const remark = llvm::dyn_cast<llvm::DiagnosticInfoOptimizationBase>(&info);
    if (remark == nullptr) return others_->handleDiagnostics(info);
    const std::string message = remark->getMsg();
    llvm::StringRef text = message;
    const bool is_verdict = remark->isMissed() || remark->isPassed();
    if (!is_verdict && text.consume_front("loop not vectorized: ")) {
      if (obstacle_.empty())
        obstacle_ = text.split('\n').first.split(". ").first.split(';').first.str();
    } else if (remark->getPassName() == vectorizer && is_verdict) {
      const std::string obstacle = std::exchange(obstacle_, "");
      if (remark->isMissed() && remark->isLocationAvailable() && !obstacle.empty()) {
        const llvm::DiagnosticLocation place = remark->getLocation();
        reasons[{place.getRelativePath().str(), place.getLine()}] = obstacle;
      }
    }
    return true;
  }

 private:
  std::unique_ptr<llvm::DiagnosticHandler> others_;
  std::string obstacle_;  ///< The first of the present loop.
};

}  // namespace

void collect_remarks(llvm::LLVMContext& context) {
  context.setDiagnosticHandler(std::make_unique<Collector>(context.getDiagnosticHandler()));
}

std::string why_scalar(const llvm::Loop& loop) {
  const llvm::DILocation* const start = loop.getStartLoc();
  if (start == nullptr) return "";
  const auto found = reasons.find({start->getFilename().str(), start->getLine()});
  return found != reasons.end() ? found->second : "";
}

}  // namespace loopcast::pass
