#include "workloads/pass/keep.hpp"

#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <filesystem>
#include <fstream>

#include "workloads/pass/rewrites.hpp"
#include "workloads/probes/archive.hpp"
#include "workloads/probes/options.hpp"
#include "workloads/probes/protocol.hpp"

namespace loopcast::pass {

namespace {

/// Its name is the same from whichever folder the source is compiled.
std::filesystem::path twin_path(const llvm::Module& module, const std::string& folder) {
  std::filesystem::path source = module.getSourceFileName();
  for (const llvm::DICompileUnit* unit : module.debug_compile_units())
    source = std::filesystem::path(unit->getDirectory().str()) / unit->getFilename().str();
  return folder + "/" +
         std::to_string(std::filesystem::hash_value(std::filesystem::weakly_canonical(source)));
}

std::string packed_unit(llvm::Module& module, const probes::PassOptions& options) {
  if (!options.twin_folder.empty() && !options.writes_twin) {
    if (const auto twin =
            llvm::MemoryBuffer::getFile(twin_path(module, options.twin_folder).string()))
      return (*twin)->getBuffer().str();
  }
  probes::KeptUnit unit{.source = module.getSourceFileName(), .flags = options.flags};
  // Flang has the source's name only here.
  for (const llvm::DICompileUnit* source : module.debug_compile_units())
    unit.source = source->getFilename();
  llvm::raw_string_ostream bitcode(unit.bitcode);
  llvm::WriteBitcodeToFile(module, bitcode, true);
  return probes::pack(unit);
}

}  // namespace

void keep_unit(llvm::Module& module, const probes::PassOptions& options) {
  const std::string unit = packed_unit(module, options);
  if (options.writes_twin) {
    std::ofstream(twin_path(module, options.twin_folder), std::ios::binary) << unit;
    return;
  }
  llvm::Constant* const bytes =
      llvm::ConstantDataArray::getString(module.getContext(), unit, false);
  auto* const kept = new llvm::GlobalVariable(module, bytes->getType(), true,
                                              llvm::GlobalValue::PrivateLinkage, bytes);
  kept->setSection(probes::units_section);
  kept->setAlignment(llvm::Align(1));
  kept->setCodeModel(llvm::CodeModel::Small);  // All pieces of a section must have the same flags.
  llvm::appendToUsed(module, {kept});
}

void suit_older_runtimes(llvm::Module& module) {
  for (llvm::CallBase* call : calls_of(module, "__kmpc_dispatch_deinit")) call->eraseFromParent();
  for (llvm::CallBase* call : calls_of(module, "__kmpc_omp_taskwait_deps_51")) {
    // The older function has all the same parameters but the last, which is `nowait`.
    call->setCalledFunction(
        module.getOrInsertFunction("__kmpc_omp_wait_deps", call->getFunctionType()));
  }
}

}  // namespace loopcast::pass
