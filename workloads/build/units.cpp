#include "workloads/build/units.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "common/digest.hpp"
#include "common/process.hpp"
#include "common/scratch_folder.hpp"
#include "common/text.hpp"
#include "common/text_file.hpp"
#include "workloads/build/host_identity.hpp"
#include "workloads/probes/archive.hpp"
#include "workloads/probes/protocol.hpp"

namespace loopcast::build {
namespace {

namespace fs = std::filesystem;

constexpr int hours_kept = 24 * 30;

std::string key_of(const Job& job, const std::vector<CompiledUnit>& earlier) {
  Words parts = job.flags;
  parts.insert(parts.end(),
               {toolchain_digest(job.language), host_identity(), job.source, digest_of(job.bitcode),
                job.content, job.pass.to_text(), job.bitcode.empty() ? fs::current_path() : ""});
  for (const auto& [path, text] : job.replaced) parts.push_back(path + digest_of(text));
  for (const std::size_t index : job.modules_from) {
    for (const auto& module : earlier[index].modules) parts.push_back(digest_of(module.content));
  }
  return digest_of(join(parts, std::string(1, '\0')));
}

/// `digests` keeps those of headers, which most units share.
bool load(const fs::path& path, CompiledUnit& unit, std::map<std::string, std::string>& digests) {
  std::error_code missing;
  fs::last_write_time(path, fs::file_time_type::clock::now(), missing);
  if (missing) return false;
  const std::string bytes = read_file(path);
  probes::Unpacker unpacker{bytes};
  unpacker(unit);
  return unpacker.ok && std::ranges::all_of(unit.headers, [&](const CompiledUnit::File& header) {
           const auto [entry, added] = digests.try_emplace(header.name);
           if (added) entry->second = file_digest(header.name);
           return entry->second == header.content;
         });
}

Words command_for(const Job& job, const ScratchFolder& scratch, Words& dropped) {
  Words flags = job.flags;
  const bool from_fortran = job.language == Language::Fortran;
  dropped = drop_unknown_flags(job.language, flags);
  Words command = base_flags(job.language);
  command.insert(command.begin(), compiler_for(job.language));
  // Its modules come before those that other compilers have left in the folders of the flags.
  if (from_fortran) command.push_back("-I" + scratch.path().string());
  command.insert(command.end(), flags.begin(), flags.end());
  command.insert(command.end(), {"-fPIC", "-w", "-c", "-o", scratch.file("object")});
  if (!job.bitcode.empty()) {
    write_file(scratch.file("unit.bc"), job.bitcode);
    command.push_back(scratch.file("unit.bc"));
    return command;
  }
  command.emplace_back("-fopenmp");
  if (from_fortran) {
    command.insert(command.end(), {"-module-dir", scratch.path()});
  } else {
    command.insert(command.end(), {"-fno-semantic-interposition", "-fno-caret-diagnostics", "-MD",
                                   "-MT", "object", "-MF", scratch.file("headers"), "-x",
                                   job.language == Language::C ? "c" : "c++"});
  }
  std::string source = job.source.starts_with('-') ? "./" + job.source : job.source;
  for (int number = 0; const auto& [path, text] : job.replaced) {
    const std::string copy = scratch.file(fmt::format("replaced-{}", number++));
    write_file(copy, text);
    command.insert(command.end(),
                   {"-Xclang", "-remap-file", "-Xclang", fmt::format("{};{}", path, copy)});
  }
  command.push_back(source);
  return command;
}

CompiledUnit compile(const Job& job, const std::string& key,
                     const std::vector<CompiledUnit>& earlier) {
  const ScratchFolder scratch;
  std::map<std::string, std::string> given;
  for (const std::size_t index : job.modules_from) {
    for (const auto& module : earlier[index].modules)
      write_file(scratch.file(module.name), given[module.name] = module.content);
  }
  probes::PassOptions pass = job.pass;
  pass.unit = static_cast<std::uint32_t>(std::stoul(key.substr(0, 8), nullptr, 16));
  pass.description_path = scratch.file("description");
  CompiledUnit unit;
  const ProcessResult run =
      run_program(command_for(job, scratch, unit.dropped_flags),
                  {.environment = {{"LC_ALL", "C"}, {probes::options_variable, pass.to_text()}}});
  if (!run.ending.ok()) throw compiler_error(run.err, job.source);
  unit.object = read_file(scratch.file("object"));
  if (!pass.keep) unit.description = read_file(pass.description_path);
  for (const fs::directory_entry& entry : fs::directory_iterator(scratch.path())) {
    const std::string name = entry.path().filename();
    if (name.ends_with(".mod") && !given.contains(name))
      unit.modules.push_back({name, read_file(entry.path())});
    if (name != "headers") continue;
    // It is a rule for Make, in which only blanks are escaped.
    std::string rule = join(split(read_file(entry.path()), '\''), "\\'");
    for (const std::string& path : split_words(rule.substr(rule.find(':') + 1))) {
      if (!trim(path).empty()) unit.headers.push_back({path, file_digest(path)});
    }
  }
  std::ranges::sort(unit.modules, {}, &CompiledUnit::File::name);
  return unit;
}

}  // namespace

std::vector<CompiledUnit> compile_units(const std::vector<Job>& jobs, int at_once) {
  const fs::path folder = cache_folder("units");
  std::vector<CompiledUnit> units(jobs.size());
  std::map<std::string, std::string> digests;
  std::vector<std::pair<std::size_t, std::string>> missing;  // Jobs, and their keys.
  const auto compile_missing = [&] {
    if (missing.empty()) return;
    support_folder();
    remove_older(folder, hours_kept);
    std::map<std::size_t, Error> errors;
    run_forked_each(
        missing.size(), at_once,
        [&](std::size_t at) {
          const auto& [index, key] = missing[at];
          if (!errors.empty()) return std::string();
          std::string bytes = probes::pack(compile(jobs[index], key, units));
          write_file(folder / key, bytes);
          return bytes;
        },
        [&](std::size_t at, const ForkedResult& outcome) {
          const std::size_t index = missing[at].first;
          probes::Unpacker{outcome.value}(units[index]);
          if (!outcome.ok())
            errors.emplace(index, outcome.error.value_or(Error({jobs[index].source},
                                                               "compiling this " + outcome.failure,
                                                               "try again")));
        });
    if (!errors.empty()) throw Error(errors.begin()->second);
    missing.clear();
  };
  for (std::size_t index = 0; index < jobs.size(); ++index) {
    if (!jobs[index].modules_from.empty()) compile_missing();
    std::string key = key_of(jobs[index], units);
    if (!load(folder / key, units[index], digests)) missing.emplace_back(index, std::move(key));
  }
  compile_missing();
  return units;
}

}  // namespace loopcast::build
