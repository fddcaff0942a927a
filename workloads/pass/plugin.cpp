// Where the pass joins the pipeline of clang or flang.
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Plugins/PassPlugin.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LowerGlobalDtors.h>

#include <cstdlib>
#include <fstream>

#include "workloads/pass/instrument.hpp"
#include "workloads/pass/keep.hpp"
#include "workloads/pass/remarks.hpp"
#include "workloads/pass/rewrites.hpp"
#include "workloads/pass/target.hpp"
#include "workloads/pass/waiting.hpp"
#include "workloads/probes/archive.hpp"
#include "workloads/probes/protocol.hpp"

namespace loopcast::pass {
namespace {

const probes::PassOptions& options() {
  const char* const text = std::getenv(probes::options_variable);
  static const auto given = probes::PassOptions::from_text(text != nullptr ? text : "1");
  return given;
}

void before_optimization(llvm::Module& module, llvm::FunctionAnalysisManager& analyses) {
  survey(module, analyses);
  if (options().steers) return steer_openmp(module);
  if (options().keep) return keep_unit(module, options());
  collect_remarks(module.getContext());
  target_machine(module, options());
  reopen_static_loops(module);
  announce_target_regions(module);
}

probes::Function probe_function(llvm::Function& function, std::uint64_t key,
                                llvm::FunctionAnalysisManager& analyses, Origins& origins) {
  analyses.invalidate(function, llvm::PreservedAnalyses::none());
  analyses.invalidate(function, llvm::LoopSimplifyPass().run(function, analyses));
  const auto spinning = let_spinning_sleep(analyses.getResult<llvm::LoopAnalysis>(function));
  analyses.invalidate(function, llvm::PreservedAnalyses::none());
  const Analyses found{analyses.getResult<llvm::LoopAnalysis>(function),
                       analyses.getResult<llvm::DominatorTreeAnalysis>(function),
                       analyses.getResult<llvm::ScalarEvolutionAnalysis>(function)};
  for (const llvm::Loop* loop : found.loops.getLoopsInPreorder()) {
    if (const std::string why = why_scalar(*loop); !why.empty()) origins.note_scalar(*loop, why);
  }
  probes::Function described = instrument(function, key, found, spinning, options(), origins);
  analyses.invalidate(function, llvm::PreservedAnalyses::none());
  return described;
}

void after_optimization(llvm::Module& module, llvm::FunctionAnalysisManager& analyses) {
  if (options().keep) return suit_older_runtimes(module);
  emulate_thread_locals(module);
  redirect_cycle_counter(module);
  probes::Unit unit{.number = options().unit};
  Origins origins(module, unit);
  for (llvm::Function& function : module) {
    // What was promised of a function's effects no longer holds once it counts.
    if (!function.isIntrinsic()) function.removeFnAttr(llvm::Attribute::Memory);
    if (function.isDeclarationForLinker() || function.hasFnAttribute(llvm::Attribute::Naked))
      continue;
    const std::uint64_t key = probes::function_key(unit.number, unit.functions.size());
    unit.functions.push_back({function.getName().str(), origins.place(function).function,
                              is_outlined(function.getName()),
                              function.hasFnAttribute("loopcast-entry"),
                              probes::pack(probe_function(function, key, analyses, origins))});
  }
  target_host(module, options());
  if (llvm::verifyModule(module, &llvm::errs()))
    module.getContext().emitError("loopcast's probes have spoilt this code; please report it");
  if (!(std::ofstream(options().description_path) << probes::pack(std::move(unit)) << std::flush))
    module.getContext().emitError("cannot write " + options().description_path);
}

template <auto work>
struct Step : llvm::PassInfoMixin<Step<work>> {
  static bool isRequired() { return true; }
  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager& analyses) {
    work(module, analyses.getResult<llvm::FunctionAnalysisManagerModuleProxy>(module).getManager());
    return llvm::PreservedAnalyses::none();
  }
};

struct NoteSteps : llvm::PassInfoMixin<NoteSteps> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses) {
    for (llvm::Loop* loop : analyses.getResult<llvm::LoopAnalysis>(function).getLoopsInPreorder())
      note_step(*loop, analyses.getResult<llvm::ScalarEvolutionAnalysis>(function));
    return llvm::PreservedAnalyses::all();
  }
};

void join(llvm::PassBuilder& builder) {
  builder.registerPipelineStartEPCallback([](llvm::ModulePassManager& passes, auto) {
    passes.addPass(Step<before_optimization>());
    // The program ends by calling `exit`, and is never unloaded.
    if (!options().keep) passes.addPass(llvm::LowerGlobalDtorsPass());
  });
  builder.registerVectorizerStartEPCallback([](llvm::FunctionPassManager& passes, auto) {
    if (options().keep) return;
    passes.addPass(llvm::LoopSimplifyPass());
    passes.addPass(NoteSteps());
  });
  builder.registerOptimizerLastEPCallback([](llvm::ModulePassManager& passes, auto, auto) {
    passes.addPass(Step<after_optimization>());
  });
}

}  // namespace
}  // namespace loopcast::pass

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "loopcast", LOOPCAST_VERSION, loopcast::pass::join};
}
