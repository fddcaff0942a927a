#include "workloads/rewrite/gcc_remarks.hpp"

#include <fmt/core.h>

#include <filesystem>

#include "common/process.hpp"
#include "common/quantity.hpp"
#include "common/scratch_folder.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "workloads/description.hpp"

namespace loopcast::rewrite {

std::optional<GccRemarks> ask_gcc(const Point& point, const std::string& text) {
  if (!find_program("gcc")) return {};
  const Workload& workload = point.workload;
  const ir::SourceFile& file = workload.program.files[0];
  const ScratchFolder scratch;
  const std::string source = scratch.file("main.c");
  std::vector<std::string> command{"gcc", "-fopenmp", "-fopt-info-loop-optimized", "-w", "-S"};
  const std::string own_folder = std::filesystem::absolute(file.name).parent_path();
  command.insert(command.end(), {"-o", scratch.file("code"), source, "-I" + own_folder});
  // A machine file may come from anyone, so only flags that are known to be harmless pass.
  for (const std::string& flag :
       split_words(point.settings.cflags.value_or(point.machine.core.compiler_flags))) {
    if (flag.starts_with("-O") || flag.starts_with("-D") || flag == "-ffast-math" ||
        flag == "-fno-math-errno" || flag == "-floop-interchange" ||
        flag == "-fno-loop-interchange" || flag == "-ftree-vectorize" ||
        flag == "-fno-tree-vectorize")
      command.push_back(flag);
  }
  for (const std::string& define : defines_of(workload.resolved)) command.push_back("-D" + define);
  for (const std::string& folder : include_dirs_of(workload.resolved))
    command.push_back("-I" + folder);
  for (const auto& [name, value] : workload.params) {
    if (workload.constants.contains(name)) command.push_back(fmt::format("-D{}={}", name, value));
  }
  write_file(source, text);
  const ProcessResult run = run_program(command, {.environment = {{"LC_ALL", "C"}}});
  if (!run.ending.ok()) return {};
  GccRemarks remarks;
  for (const std::string_view remark : split(run.err, '\n')) {
    if (!remark.starts_with(source + ':')) continue;
    const auto line =
        static_cast<int>(parse_integer(split(remark.substr(source.size()), ':')[1]).value_or(0) +
                         file.first_line - 1);
    if (remark.find("loops interchanged") != std::string_view::npos)
      remarks.interchanged.push_back(line);
    if (remark.find("loop vectorized") != std::string_view::npos)
      remarks.vectorized.push_back(line);
  }
  return remarks;
}

}  // namespace loopcast::rewrite
