// The loops and functions of the source, found before the optimizer changes them. They are kept in
// the module's metadata, since a kept unit is optimized much later, and perhaps without its source.
#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "workloads/probes/description.hpp"

namespace loopcast::pass {

/// Does nothing to a module that has been surveyed.
void survey(llvm::Module& module, llvm::FunctionAnalysisManager& analyses);

/// Whether the compiler made a function of this name from an OpenMP construct.
bool is_outlined(llvm::StringRef symbol);
/// Whether the user means this function by `name`.
bool is_named(const llvm::Function& function, llvm::StringRef name);

/// Says where optimized code comes from, and enters what it names in the unit's tables.
class Origins {
 public:
  Origins(const llvm::Module& module, probes::Unit& unit);

  int text(llvm::StringRef words);
  /// Code from a system header counts as the user's line that it was inlined into.
  probes::Place place(const llvm::DILocation* location);
  probes::Place place(const llvm::Function& function);
  /// See `probes::Call::caller`.
  probes::Place caller(const llvm::DILocation* location);

  // Each gives an index into `Unit::loops`, or -1.
  int loop(const llvm::Loop& optimized);
  /// The innermost whose body holds this place.
  int loop_around(const llvm::DILocation* location);
  /// The one whose worksharing directive is at this place.
  int loop_under(const llvm::DILocation* location);

  void note_scalar(const llvm::Loop& optimized, llvm::StringRef why);

 private:
  struct Surveyed {
    const llvm::DISubprogram* scope = nullptr;
    std::string file, label;
    int line = 0, first_line = 0, last_line = 0, directive_line = 0;
    bool shared_out = false;
  };

  int name_of(const llvm::DISubprogram* scope);
  int enter(const probes::Loop& loop);
  int enter(const Surveyed& loop);

  probes::Unit& unit_;
  std::vector<Surveyed> surveyed_;
  std::map<const llvm::DISubprogram*, std::string> names_;
  std::map<std::string, int> texts_;
  std::map<std::tuple<int, int, int>, int> loops_;
};

}  // namespace loopcast::pass
