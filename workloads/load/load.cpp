#include "workloads/load/load.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <set>
#include <utility>

#include "common/quantity.hpp"
#include "common/suggest.hpp"
#include "common/text.hpp"
#include "workloads/c/front_end.hpp"
#include "workloads/c/source_text.hpp"
#include "workloads/dependence/report.hpp"
#include "workloads/description.hpp"
#include "workloads/driver/driver.hpp"
#include "workloads/driver/entry.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/load/load_executed.hpp"

namespace loopcast {
namespace {

c::Source source_of(const Document& description, const Params& params,
                    const std::vector<std::string>& flags) {
  c::Source source{.file = main_file_of(description),
                   .defines = defines_of(description),
                   .include_dirs = include_dirs_of(description),
                   .params = params.as_c_text()};
  for (const std::string& flag : flags) {
    (flag.starts_with("-D")   ? source.defines
     : flag.starts_with("-I") ? source.include_dirs
                              : source.flags)
        .push_back(flag.starts_with("-D") || flag.starts_with("-I") ? flag.substr(2) : flag);
  }
  const Document* const code = description.find("code");
  source.path = code != nullptr ? (std::filesystem::path(code->folder) / "workload-code.c").string()
                                : source.file.name;
  if (source.path.starts_with('-')) source.path.insert(0, "./");  // Or clang takes it for a flag.
  for (const Document& function : one_or_more(description.find("skip")))
    source.skip.insert(function.as_text());
  for (const Document& name : one_or_more(description.find("unknown")))
    source.hidden.insert(name.as_text());
  return source;
}

/// Only a macro that is one number can be told apart from the code around it.
void complete_unknown(Document& description, const c::Translation& translation) {
  Document names = Document::list();
  names.items = one_or_more(description.find("unknown"));
  for (const Document& name : names.items) {
    const auto macro = translation.constants.find(name.text);
    if (macro == translation.constants.end()) continue;
    std::string digits = macro->second;
    std::erase_if(digits, [](char character) {
      return std::string_view("() uUlL").find(character) != std::string_view::npos;
    });
    if (!parse_integer(digits)) {
      throw Error(
          name.where,
          fmt::format("{} is {}, not one whole number", name.text, in_quotes(macro->second)),
          "list the macros that it is made of instead");
    }
  }
  const auto is_listed = [&](const std::string& name) {
    return std::any_of(names.items.begin(), names.items.end(),
                       [&](const Document& item) { return item.text == name; });
  };
  for (const std::string& name : translation.also_hidden) {
    if (!is_listed(name)) names.items.push_back(Document::scalar(name));
  }
  if (!names.items.empty()) description.set("unknown", std::move(names));
}

void add_constants(const c::Translation& translation, Params& params) {
  for (const auto& [name, text] : translation.constants) params.add_constant(name, text);
  for (const ir::Variable& variable : translation.program.variables) {
    if (variable.function < 0 && variable.type->is_integer() && variable.initializer) {
      params.add_constant(variable.name, std::to_string(variable.initializer->integer));
    }
  }
}

/// Applies the parameters that the C text did not take, each of which must have some use.
void apply_params(c::Translation& translation, int setup, const Document& description,
                  const Params& params) {
  for (const Document& param : params.given()) {
    if (translation.applied_params.contains(param.key) ||
        driver::apply_to_variables(translation.program, setup, param, params))
      continue;
    const auto uses_it = [&](const Document* node) {
      return node != nullptr && mentions(*node, param.key);
    };
    if (uses_it(description.find("arrays")) || uses_it(description.find("matrix")) ||
        uses_it(description.find("params")) || uses_it(description.find("distribute")))
      continue;
    std::set<std::string> names = translation.applied_params;
    for (const std::string& name : driver::settable_names(translation.program, setup))
      names.insert(name);
    for (const auto& [name, text] : translation.constants) {
      if (!text.empty() && (!c::is_identifier(text) || translation.constants.contains(text)))
        names.insert(name);
    }
    if (const Document* declared = description.find("params")) {
      for (const Document& other : declared->items) names.insert(other.key);
    }
    names.erase(param.key);
    throw unknown_name(param.where, "parameter", param.key, {names.begin(), names.end()});
  }
}

Workload load(const Document& source, const WorkloadOptions& options, driver::Bodies bodies) {
  Document description = describe_workload(source, options);
  if (const Document* obstacle = obstacle_to_reading(description)) {
    throw Error(obstacle->where,
                "only one C file without arguments or input can be read, and this program has to "
                "be executed",
                "`loopcast run` does that, unless method=read is set");
  }
  Params params = params_of(description, options);
  Document chosen = Document::map();
  chosen.items = params.given();

  driver::ArrayData data{.seed = options.seed};
  if (const Document* arrays = description.find("arrays")) data.descriptions = *arrays;
  if (const Document* matrix = description.find("matrix"))
    data.from_matrix = bind_matrix(*matrix, options.seed, params);

  c::Source text = source_of(description, params, options.compiler_flags);
  if (options.edited_text) text.file.text = *options.edited_text;
  c::Translation translation = c::read_c(text);
  ir::Program& program = translation.program;
  const Document* entry = description.find("entry");
  const Document* named_setup = description.find("setup");
  const int setup = named_setup != nullptr ? driver::named_function(program, *named_setup) : -1;
  if (entry != nullptr) program.entry = driver::named_function(program, *entry);
  try {
    if (entry == nullptr) program.entry = driver::default_entry(translation, setup);
  } catch (const Error&) {
    if (options.must_run) throw;
  }
  add_constants(translation, params);
  apply_params(translation, setup, description, params);
  add_constants(translation, params);

  Workload workload{.name = description.require("name").as_text(),
                    .program = program,
                    .compiler_flags = options.compiler_flags};
  try {
    if (program.entry >= 0)
      workload.params = driver::add_driver(workload.program, setup, data, params, bodies);
  } catch (const Error&) {
    if (options.must_run) throw;
    workload.program = program;
  }
  workload.params.merge(params.as_c_text());
  workload.constants = translation.constants;
  if (const Document* text = description.find("description"))
    workload.description = trim(text->as_text());
  if (const Document* entries = description.find("probabilities"))
    workload.probabilities = read_probabilities(*entries, program);

  if (!chosen.items.empty()) description.set("params", std::move(chosen));
  if (program.entry >= 0)
    description.set("entry", Document::scalar(program.functions[program.entry].name));
  make_paths_absolute(description);
  complete_unknown(description, translation);
  description.erase("link");
  workload.resolved = std::move(description);
  dependence::check_assumptions(workload);
  return workload;
}

}  // namespace

std::map<int, double> read_probabilities(const Document& entries, const ir::Program& program) {
  std::set<int> lines;
  for (const ir::Function& function : program.functions) {
    ir::for_each_stmt(function.body, [&](const ir::Stmt& stmt) {
      if (stmt.kind == ir::Stmt::Kind::If || stmt.kind == ir::Stmt::Kind::Loop)
        lines.insert(stmt.position.line);
    });
    ir::for_each_expr(function.body, [&](const ir::Expr& expr) {
      if (expr.kind == ir::Expr::Kind::Conditional ||
          (expr.op >= ir::Operator::Less && expr.op <= ir::Operator::Or))
        lines.insert(expr.position.line);
    });
  }
  std::map<int, double> probabilities;
  for (const Document& entry : entries.as_map()) {
    const std::int64_t line = Document::scalar(entry.key, entry.where).as_integer();
    if (line > INT32_MAX || !lines.contains(static_cast<int>(line))) {
      throw Error(
          entry.where,
          fmt::format("there is no condition on line {} of {}", line, program.files[0].name),
          "use the line that the run's note gives");
    }
    const double probability = entry.as_number();
    if (std::isnan(probability) || probability < 0 || probability > 1)
      throw Error(entry.where, entry.text + " is not a probability", "use a number from 0 to 1");
    probabilities[static_cast<int>(line)] = probability;
  }
  return probabilities;
}

Workload load_workload(const Document& source, const WorkloadOptions& options) {
  return load(source, options, driver::Bodies::Read);
}

Workload load_kernel(const Document& source, const WorkloadOptions& options) {
  return load(source, options, driver::Bodies::Executed);
}

OpenProgram reread_for_any_input(const Workload& workload, const Rereading& how) {
  const Document& description = workload.resolved;
  Params params = params_of(description, {});
  if (const Document* matrix = description.find("matrix")) bind_matrix(*matrix, 1, params);
  c::Source source = source_of(description, params, workload.compiler_flags);
  source.any_input = true;
  source.only_macros = how.only_macros;
  for (const auto& [name, literal] : how.hidden) {
    source.params[name] = literal;
    source.hidden.insert(name);
  }
  OpenProgram open{workload, c::read_c(source)};
  ir::Program& program = open.text.program;
  if (workload.program.entry >= 0 && !how.only_macros)
    program.entry =
        ir::find_function(program, workload.program.functions[workload.program.entry].name);
  add_constants(open.text, params);
  for (const Document& param : how.only_macros ? std::vector<Document>() : params.given()) {
    if (!open.text.applied_params.contains(param.key))
      driver::apply_to_variables(program, -1, param, params);
  }
  Document unknown = Document::list();
  for (const auto* names : {&source.hidden, &open.text.also_hidden}) {
    for (const std::string& name : *names) unknown.items.push_back(Document::scalar(name));
  }
  open.workload.resolved.set("unknown", std::move(unknown));
  open.workload.constants = open.text.constants;
  open.workload.program = std::move(program);
  return open;
}

}  // namespace loopcast
