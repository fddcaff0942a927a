#include "workloads/build/build.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "common/digest.hpp"
#include "common/process.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "workloads/build/host_mpi.hpp"
#include "workloads/probes/archive.hpp"

namespace loopcast::build {
namespace {

namespace fs = std::filesystem;

void number_loops(Build& build) {
  std::map<std::tuple<std::string, int, std::string>, int> ids;
  for (const probes::Unit& unit : build.units) {
    std::vector<int>& own = build.loop_ids.emplace_back();
    for (const probes::Loop& loop : unit.loops) {
      const SourceLoop found{unit.texts[loop.label], unit.texts[loop.place.function],
                             unit.texts[loop.place.file], loop.place.line};
      const auto [entry, added] = ids.try_emplace({found.file, found.line, found.function},
                                                  static_cast<int>(build.loops.size()));
      SourceLoop& kept = added ? build.loops.emplace_back(found) : build.loops[entry->second];
      if (kept.label.empty()) kept.label = fmt::format("{}:{}", kept.function, kept.line);
      kept.shared_out |= loop.shared_out != 0;
      if (loop.why_scalar != 0) kept.why_scalar = unit.texts[loop.why_scalar];
      own.push_back(entry->second);
    }
  }
}

void check_entry(const Build& build, const ExecutedProgram& program, const std::string& source) {
  if (build.find("main") == nullptr) {
    throw Error({source}, "the program has no main", "give the source that has it as an input too");
  }
  if (program.entry.empty()) return;
  std::set<std::string_view> names;
  for (const probes::Unit& unit : build.units) {
    for (const probes::Unit::Entry& function : unit.functions) {
      if (function.is_entry) return;
      if (!unit.texts[function.name].starts_with('_') && !function.symbol.starts_with("_ZSt") &&
          !function.symbol.starts_with("_ZNSt") && !function.symbol.starts_with("_ZNKSt"))
        names.insert(unit.texts[function.name]);
    }
  }
  throw unknown_name(program.entry_named_at, "function", program.entry,
                     {names.begin(), names.end()});
}

}  // namespace

std::string Build::name_of(const std::string& path) const {
  if (const auto own = shown.find(path); own != shown.end()) return own->second;
  static const fs::path here = fs::current_path();
  const std::string near = fs::path(path).lexically_proximate(here);
  return near.size() < path.size() ? near : path;
}

bool Build::mentions(std::string_view name) const {
  return std::ranges::any_of(
      units, [&](const probes::Unit& unit) { return std::ranges::count(unit.texts, name) > 0; });
}

bool Build::calls_mpi() const {
  const auto starts_it = [&](const char* name) { return mentions(name) && find(name) == nullptr; };
  return std::ranges::any_of(std::array{"MPI_Init", "MPI_Init_thread", "PMPI_Init",
                                        "PMPI_Init_thread", "mpi_init_", "mpi_init_thread_"},
                             starts_it);
}

const Symbol* Build::find(std::string_view name) const {
  const auto found = std::ranges::find(linked.symbols, name, &Symbol::name);
  return found == linked.symbols.end() ? nullptr : &*found;
}

std::string build_natively(const ExecutedProgram& program, const Core& core,
                           const std::string& cflags, bool with_mpi, const Words& steering) {
  Recipe recipe = recipe_for(program, core, cflags, Mpi::Host);
  if (program.built.empty()) recipe.link = program.link;
  recipe.link.insert(recipe.link.begin(), steering.begin(), steering.end());
  std::ranges::copy(translate_flags(split_words(cflags), core).link,
                    std::back_inserter(recipe.link));
  // What the wrappers have built is linked as it is.
  if (program.built.empty())
    std::erase_if(recipe.jobs, [](const Job& job) { return !job.bitcode.empty(); });
  for (Job& job : recipe.jobs) {
    job.pass = {.keep = true, .steers = !steering.empty()};
    std::erase_if(job.flags, [](const std::string& flag) {
      return flag.starts_with("-march=") || flag.ends_with("-vectorize");
    });
    std::ranges::copy_if(split_words(cflags), std::back_inserter(job.flags), bears_on_optimization);
  }
  if (with_mpi)
    std::ranges::copy(host_mpi_flags(recipe.fortran ? Language::Fortran : Language::C),
                      std::back_inserter(recipe.link));
  return link_natively(recipe, compile_units(recipe.jobs, usable_cores()));
}

std::shared_ptr<const Build> build_program(const ExecutedProgram& program, const Core& core,
                                           const BuildOptions& options) {
  const Recipe recipe = recipe_for(program, core, options.cflags);
  const auto build = std::make_shared<Build>(Build{.shown = recipe.shown,
                                                   .fortran = recipe.fortran,
                                                   .fast_math = recipe.fast_math,
                                                   .notes = recipe.notes});
  std::vector<CompiledUnit> compiled;
  try {
    compiled = compile_units(recipe.jobs, options.jobs);
    build->runtime = runtime_library(options.runtime_names);
    build->linked = link_units(recipe, compiled, build->runtime);
  } catch (const Error& error) {
    Location where = error.where();
    if (!where.file.empty())
      where.file = build->name_of(fs::absolute(where.file).lexically_normal());
    std::string remedy = error.remedy();
    if (!program.doubtful_macros.empty() && remedy.starts_with("check that it compiles"))
      remedy += "; parameters such as " + program.doubtful_macros.front() +
                " become macros, and cannot set a variable of an executed program";
    throw Error(where, error.cause(), remedy);
  }
  std::set<std::string> dropped;
  std::string content = build->linked.libraries;
  for (std::size_t index = 0; index < compiled.size(); ++index) {
    probes::Unit& unit = build->units.emplace_back();
    probes::Unpacker{compiled[index].description}(unit);
    for (std::string& text : unit.texts) {
      if (text.starts_with('/')) text = build->name_of(text);
    }
    dropped.insert(compiled[index].dropped_flags.begin(), compiled[index].dropped_flags.end());
    content += recipe.jobs[index].content + digest_of(recipe.jobs[index].bitcode);
    for (const CompiledUnit::File& header : compiled[index].headers) content += header.content;
  }
  if (!dropped.empty())
    build->notes.push_back("LLVM has no flag " + join(Words(dropped.begin(), dropped.end()), ", ") +
                           ", so the program was built without");
  build->digest = digest_of(content);
  number_loops(*build);
  check_entry(*build, program,
              program.built.empty() ? build->name_of(fs::absolute(recipe.jobs.front().source))
                                    : program.built);
  return build;
}

}  // namespace loopcast::build
