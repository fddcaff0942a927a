#include "workloads/pass/survey.hpp"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Path.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "workloads/pass/source_text.hpp"

namespace loopcast::pass {
namespace {

// Programs that users keep hold these, so their layouts must stay readable.
constexpr const char* loops_name = "loopcast.loops";
constexpr const char* names_name = "loopcast.names";
constexpr const char* loop_tag = "loopcast.loop";

std::string path_of(const llvm::DIScope& scope) {
  llvm::SmallString<256> path(scope.getFilename());
  llvm::sys::path::make_absolute(scope.getDirectory(), path);
  llvm::sys::path::remove_dots(path, true);
  return path.str().str();
}

bool is_system(const llvm::DIScope& scope) {
  const std::string path = path_of(scope);
  return path.starts_with("/usr/include/") || path.starts_with("/usr/lib/");
}

const llvm::DILocation* users_own(const llvm::DILocation* location) {
  for (const llvm::DILocation* outer = location; outer != nullptr; outer = outer->getInlinedAt()) {
    if (outer->getLine() > 0 && !is_system(*outer->getScope())) return outer;
  }
  return location;
}

/// The function of the source that an outlined one was taken from.
const llvm::Function* home_of(const llvm::Function* function, int depth = 0) {
  constexpr int deepest = 32;
  if (!is_outlined(function->getName()) || depth == deepest) return function;
  for (const llvm::User* user : function->users()) {
    if (const auto* use = llvm::dyn_cast<llvm::Instruction>(user))
      return home_of(use->getFunction(), depth + 1);
  }
  return function;
}

std::string plain_name(const llvm::Function& function) {
  const llvm::DISubprogram* scope = function.getSubprogram();
  if (scope == nullptr || scope->getName().empty()) return function.getName().str();
  if (scope->isMainSubprogram()) return scope->getName().lower();  // flang has it in capitals.
  const llvm::StringRef name = scope->getName();
  return (name.starts_with("operator") ? name : name.split('<').first).str();
}

bool starts_sharing(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (call == nullptr || call->getCalledFunction() == nullptr) return false;
  const llvm::StringRef name = call->getCalledFunction()->getName();
  return name.starts_with("__kmpc_for_static_init") || name.starts_with("__kmpc_dispatch_init") ||
         name.starts_with("__kmpc_taskloop");
}

class Surveyor {
 public:
  explicit Surveyor(llvm::Module& module)
      : context_(module.getContext()),
        loops_(module.getOrInsertNamedMetadata(loops_name)),
        names_(module.getOrInsertNamedMetadata(names_name)) {}

  void add(llvm::Function& function, llvm::LoopInfo& loops) {
    llvm::DISubprogram* const scope = function.getSubprogram();
    names_->addOperand(
        llvm::MDNode::get(context_, {scope, words(plain_name(*home_of(&function)))}));
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      const llvm::DILocation* location = instruction.getDebugLoc();
      if (location == nullptr || !starts_sharing(instruction)) continue;
      if (const int line = text_of(*location).loop_line(static_cast<int>(location->getLine())))
        add(scope, *location, line, {0, 0}, true);
    }
    for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
      const llvm::DILocation* start = loop->getStartLoc();
      if (start == nullptr || start->getLine() == 0) continue;
      const int own = static_cast<int>(start->getLine());
      const int found = text_of(*start).loop_line(own);
      llvm::addStringMetadataToLoop(loop, loop_tag, loops_->getNumOperands());
      add(scope, *start, found > 0 ? found : own, {own, last_line(*loop, *start)}, false);
    }
  }

 private:
  static int last_line(const llvm::Loop& loop, const llvm::DILocation& start) {
    unsigned last = start.getLine();
    for (const llvm::BasicBlock* block : loop.blocks()) {
      for (const llvm::Instruction& instruction : *block) {
        const llvm::DILocation* location = instruction.getDebugLoc();
        if (location != nullptr && location->getFile() == start.getFile())
          last = std::max(last, location->getLine());
      }
    }
    return static_cast<int>(last);
  }

  const SourceText& text_of(const llvm::DILocation& location) {
    const std::string path = path_of(*location.getScope());
    return texts_.try_emplace(path, is_system(*location.getScope()) ? "" : path).first->second;
  }

  llvm::Metadata* words(const std::string& text) { return llvm::MDString::get(context_, text); }
  llvm::Metadata* number(int value) {
    return llvm::ConstantAsMetadata::get(
        llvm::ConstantInt::get(llvm::Type::getInt32Ty(context_), value));
  }

  void add(llvm::DISubprogram* scope, const llvm::DILocation& start, int line,
           std::pair<int, int> body, bool shared_out) {
    const SourceText& text = text_of(start);
    loops_->addOperand(llvm::MDNode::get(
        context_, {scope, words(path_of(*start.getScope())), words(text.label(line)), number(line),
                   number(body.first), number(body.second), number(text.first_directive(line)),
                   number(shared_out ? 1 : 0)}));
  }

  llvm::LLVMContext& context_;
  llvm::NamedMDNode* loops_;
  llvm::NamedMDNode* names_;
  std::map<std::string, SourceText> texts_;
};

}  // namespace

bool is_outlined(llvm::StringRef symbol) {
  return symbol.contains(".omp") || symbol.starts_with("__omp_") || symbol.starts_with(".red_") ||
         symbol.starts_with("_workshare_");
}

bool is_named(const llvm::Function& function, llvm::StringRef name) {
  if (name.empty() || is_outlined(function.getName())) return false;
  const llvm::StringRef symbol = function.getName();
  // A C++ symbol ends in an underscore too if its last parameter's type repeats an earlier one.
  const bool fortran =
      symbol.starts_with("_Q") || (symbol.ends_with("_") && !symbol.starts_with("_Z"));
  const llvm::StringRef last = name.contains("::") ? name.rsplit("::").second : name;
  return symbol == name || plain_name(function) == (fortran ? last.lower() : last);
}

void survey(llvm::Module& module, llvm::FunctionAnalysisManager& analyses) {
  if (module.getNamedMetadata(loops_name) != nullptr) return;
  Surveyor surveyor(module);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() && function.getSubprogram() != nullptr)
      surveyor.add(function, analyses.getResult<llvm::LoopAnalysis>(function));
  }
}

Origins::Origins(const llvm::Module& module, probes::Unit& unit) : unit_(unit) {
  text("");
  const auto scope = [](const llvm::MDNode* row) {
    return llvm::cast<llvm::DISubprogram>(row->getOperand(0));
  };
  const auto words = [](const llvm::MDNode* row, int at) {
    return llvm::cast<llvm::MDString>(row->getOperand(at))->getString().str();
  };
  const auto number = [](const llvm::MDNode* row, int at) {
    return static_cast<int>(
        llvm::mdconst::extract<llvm::ConstantInt>(row->getOperand(at))->getSExtValue());
  };
  for (const llvm::MDNode* row : module.getNamedMetadata(names_name)->operands())
    names_[scope(row)] = words(row, 1);
  for (const llvm::MDNode* row : module.getNamedMetadata(loops_name)->operands()) {
    surveyed_.push_back({scope(row), words(row, 1), words(row, 2), number(row, 3), number(row, 4),
                         number(row, 5), number(row, 6), number(row, 7) != 0});
    if (!is_system(*surveyed_.back().scope)) enter(surveyed_.back());
  }
}

int Origins::text(llvm::StringRef words) {
  const auto [entry, added] = texts_.try_emplace(words.str(), static_cast<int>(unit_.texts.size()));
  if (added) unit_.texts.push_back(entry->first);
  return entry->second;
}

int Origins::name_of(const llvm::DISubprogram* scope) {
  const auto known = names_.find(scope);
  return text(known != names_.end() ? known->second : scope->getName());
}

probes::Place Origins::place(const llvm::DILocation* location) {
  location = users_own(location);
  if (location == nullptr) return {};
  return {text(path_of(*location->getScope())), static_cast<int>(location->getLine()),
          name_of(location->getScope()->getSubprogram())};
}

probes::Place Origins::place(const llvm::Function& function) {
  const llvm::DISubprogram* scope = function.getSubprogram();
  if (scope == nullptr) return {.function = text(function.getName())};
  return {text(path_of(*scope)), static_cast<int>(scope->getLine()), name_of(scope)};
}

probes::Place Origins::caller(const llvm::DILocation* location) {
  for (; location != nullptr; location = location->getInlinedAt()) {
    const llvm::DISubprogram* scope = location->getScope()->getSubprogram();
    if (location->getLine() > 0 && !is_system(*scope) &&
        !scope->getName().contains_insensitive("alloc"))
      return place(location);
  }
  return {};
}

int Origins::enter(const probes::Loop& loop) {
  const auto [entry, added] =
      loops_.try_emplace({loop.place.file, loop.place.line, loop.place.function},
                         static_cast<int>(unit_.loops.size()));
  if (added) unit_.loops.push_back(loop);
  unit_.loops[entry->second].shared_out |= loop.shared_out;
  return entry->second;
}

int Origins::enter(const Surveyed& loop) {
  return enter(probes::Loop{{text(loop.file), loop.line, name_of(loop.scope)},
                            text(loop.label),
                            loop.shared_out ? 1 : 0});
}

int Origins::loop(const llvm::Loop& optimized) {
  const llvm::DILocation* start = optimized.getStartLoc();
  const auto tag = llvm::getOptionalIntLoopAttribute(&optimized, loop_tag);
  if (tag && !is_system(*surveyed_[*tag].scope)) return enter(surveyed_[*tag]);
  if (start == nullptr) return -1;
  const int around = is_system(*start->getScope()) ? -1 : loop_around(start);
  return around >= 0 ? around : enter(probes::Loop{place(start)});
}

void Origins::note_scalar(const llvm::Loop& optimized, llvm::StringRef why) {
  if (const int index = loop(optimized); index >= 0) unit_.loops[index].why_scalar = text(why);
}

int Origins::loop_around(const llvm::DILocation* location) {
  if (location == nullptr || is_system(*location->getScope())) return -1;
  const int line = static_cast<int>(location->getLine());
  for (const Surveyed& loop : llvm::reverse(surveyed_)) {
    if (loop.scope == location->getScope()->getSubprogram() && loop.first_line <= line &&
        line <= loop.last_line)
      return enter(loop);
  }
  return -1;
}

int Origins::loop_under(const llvm::DILocation* location) {
  if (location == nullptr) return -1;
  const int line = static_cast<int>(location->getLine());
  for (const Surveyed& loop : surveyed_) {
    if (loop.shared_out && loop.directive_line <= line && line <= loop.line &&
        loop.file == path_of(*location->getScope()))
      return enter(loop);
  }
  return -1;
}

}  // namespace loopcast::pass
