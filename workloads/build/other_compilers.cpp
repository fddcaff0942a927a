#include "workloads/build/other_compilers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "common/digest.hpp"
#include "common/process.hpp"
#include "common/scratch_folder.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "workloads/build/host_mpi.hpp"
#include "workloads/build/jobs.hpp"
#include "workloads/build/source_scan.hpp"

namespace loopcast::build {
namespace {

namespace fs = std::filesystem;

/// By `Language`.
constexpr std::array variables{"CC", "CXX", "FC"}, usual{"cc", "c++", "gfortran"};

Words named_for(Language language) {
  const char* const given = std::getenv(variables[static_cast<std::size_t>(language)]);
  const Words command = split_words(given != nullptr ? given : "");
  const bool is_ours =
      !command.empty() && fs::path(command.back()).filename().string().starts_with("loopcast-");
  return is_ours ? Words() : command;
}

Words command_for(Language language, const std::string& cflags) {
  Words command = named_for(language);
  if (command.empty()) command = {usual[static_cast<std::size_t>(language)]};
  command.insert(command.end(), {"-fopenmp", "-w"});
  std::ranges::copy(split_words(cflags), std::back_inserter(command));
  return command;
}

std::string run(const Words& command, const std::string& folder, const std::string& source) {
  if (!find_program(command.front()))
    throw Error({source}, "there is no compiler " + in_quotes(command.front()),
                "install it, or name another in CC, CXX or FC");
  const ProcessResult result = run_program(command, {{{"LC_ALL", "C"}}, folder});
  if (!result.ending.ok()) throw compiler_error(result.err, source);
  return result.out;
}

/// Where parameters replace a `#define`, the source and its headers are copied below `mirror`.
Words arguments_for(const Job& job, const ExecutedProgram& program, const fs::path& mirror) {
  const auto mirrored = [&](const fs::path& path) {
    return mirror / fs::absolute(path).lexically_normal().relative_path();
  };
  Words arguments, folders{fs::absolute(job.source).parent_path()};
  for (const std::string& folder : program.include_dirs) folders.push_back(fs::absolute(folder));
  if (!job.replaced.empty()) {
    for (const auto& [file, text] : scan_source(job.source, program.include_dirs).texts) {
      fs::create_directories(mirrored(file).parent_path());
      write_file(mirrored(file), job.replaced.contains(file) ? job.replaced.at(file) : text);
    }
    for (const std::string& folder : folders) arguments.push_back("-I" + mirrored(folder).string());
  }
  for (const std::string& folder : folders) arguments.push_back("-I" + folder);
  for (const std::string& define : program.defines) arguments.push_back("-D" + define);
  for (const auto& [name, value] : program.macros)
    arguments.push_back(fmt::format("-D{}={}", name, value));
  if (job.language == Language::C) arguments.emplace_back("-fcommon");
  arguments.insert(arguments.end(),
                   {"-c", job.replaced.empty() ? fs::absolute(job.source) : mirrored(job.source)});
  return arguments;
}

}  // namespace

bool names_other_compiler(const ExecutedProgram& program) {
  return (program.text && !named_for(Language::C).empty()) ||
         std::ranges::any_of(program.sources, [](const std::string& path) {
           return !named_for(*language_of(path)).empty();
         });
}

std::string build_with_other_compilers(const ExecutedProgram& program, const Core& core,
                                       const std::string& cflags, bool with_mpi) {
  Recipe recipe = recipe_for(program, core, cflags, Mpi::Host);
  // The host's MPI has its own modules, for its own compiler.
  std::erase_if(recipe.jobs, [&](const Job& job) {
    return !job.bitcode.empty() ||
           (!program.text && std::ranges::count(program.sources, job.source) == 0);
  });
  const auto has = [&](Language language) {
    return std::ranges::count(recipe.jobs, language, &Job::language) > 0;
  };
  const Language linker = has(Language::Fortran) ? Language::Fortran
                          : has(Language::Cxx)   ? Language::Cxx
                                                 : Language::C;
  const auto mpi_flags = [&](Language language) {
    return with_mpi ? host_mpi_flags(language) : Words();
  };
  std::string key = join(program.link, " ") + join(mpi_flags(linker), " ");
  for (const std::string& word : program.link)
    key += fs::is_regular_file(word) ? file_digest(word) : "";
  for (const Job& job : recipe.jobs) {
    Words version = command_for(job.language, cflags);
    version.emplace_back("--version");
    key += join(version, " ") + run(version, "", job.source) + job.source + job.content +
           join(job.flags, " ");
  }
  return cached_folder(
             "programs", key,
             [&](const ScratchFolder& scratch) {
               const ScratchFolder objects;
               Words link = command_for(linker, cflags);
               for (const Job& job : recipe.jobs) {
                 Words command = command_for(job.language, cflags);
                 for (const Words& more : {mpi_flags(job.language),
                                           arguments_for(job, program, objects.file("mirror"))})
                   command.insert(command.end(), more.begin(), more.end());
                 command.insert(
                     command.end(),
                     {"-o", link.emplace_back(objects.file(fmt::format("{}.o", link.size())))});
                 run(command, job.language == Language::Fortran ? objects.path() : "", job.source);
               }
               for (const Words& more :
                    {program.link, mpi_flags(linker), Words{"-lm", "-o", scratch.file("program")}})
                 link.insert(link.end(), more.begin(), more.end());
               if (linker == Language::Fortran && has(Language::Cxx)) link.emplace_back("-lstdc++");
               run(link, "", recipe.jobs.front().source);
             }) /
         "program";
}

}  // namespace loopcast::build
