#include "workloads/transform/directives.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "common/text.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/rewrite/directives.hpp"

namespace loopcast::transform {
namespace {

constexpr std::size_t widest_line = 100;

/// One directive, continued wherever the next piece does not fit.
std::vector<std::string> wrapped(const std::string& indent, const std::string& start,
                                 const std::vector<std::string>& pieces) {
  std::vector<std::string> lines{indent + start};
  for (const std::string& piece : pieces) {
    if (lines.back().size() + piece.size() + 3 > widest_line) {
      lines.back() += " \\";
      lines.push_back(indent + "   ");
    }
    lines.back() += " " + piece;
  }
  return lines;
}

template <class Terms>
std::vector<std::string> all_of(const Terms& terms) {
  std::vector<std::string> pieces(terms.begin(), terms.end());
  for (std::size_t at = 0; at + 1 < pieces.size(); ++at) pieces[at] += " &&";
  return pieces;
}

void extend(std::vector<std::string>& lines, const std::vector<std::string>& more) {
  lines.insert(lines.end(), more.begin(), more.end());
}

}  // namespace

Directives::Directives(const Workload& workload, const Builds& builds)
    : workload_(workload), builds_(builds), editor_(workload.program) {
  for (const char* word : {"omp", "parallel", "for", "if", "private", "firstprivate", "lastprivate",
                           "reduction", "nowait", "atomic", "min", "max"}) {
    const bool takes_operands = word[0] == 'm' && !workload.constants.contains(word);
    if ((builds.outline.defines(word) && !takes_operands) || workload.constants.contains(word))
      taken_words_.insert(word);
  }
  while (rewrite::contains(editor_.text(), prefix_)) prefix_ += "X";
}

std::string Directives::obstacle(const Proof& proof) const {
  const ir::Program& program = proof.analysis->program;
  for (const int id : copied_variables(proof.report.scoping)) {
    const std::string& name = program.variables[id].name;
    if (builds_.outline.defines(name) && workload_.constants.contains(name) &&
        workload_.constants.at(name) != name)
      return fmt::format("no clause can name {}, which is also a macro", name);
  }
  std::string operands = join(proof.report.guard.value_or(std::vector<std::string>()), " ");
  for (const ir::Reduction& reduction : proof.report.scoping.reductions) {
    if (reduction.first) operands += " " + length(program, reduction);
  }
  const std::vector<std::string> words = c::identifiers_in(operands);
  for (const std::string& word : builds_.outline.expanded({words.begin(), words.end()})) {
    if (taken_words_.contains(word))
      return fmt::format("its clauses would need {} both as a macro and as a word of OpenMP", word);
  }
  return "";
}

std::vector<std::string> Directives::clauses(const ir::Program& program,
                                             const dependence::LoopReport& report) const {
  std::vector<std::string> all = rewrite::clauses_of(
      program, report.scoping, [&](const ir::Reduction& each) { return length(program, each); });
  if (report.guard && !report.guard->empty()) {
    std::vector<std::string> terms = all_of(*report.guard);
    terms.front().insert(0, "if(");
    terms.back() += ")";
    extend(all, terms);
  }
  return all;
}

// The macro that a length came from keeps the clause right when the user edits that macro.
std::string Directives::length(const ir::Program& program, const ir::Reduction& reduction) const {
  const auto value = ir::integer_value(reduction.length);
  const ir::Position& own = reduction.length->position;
  const ir::Position& where = own.line > 0 ? own : program.variables[reduction.variable].position;
  const std::vector<std::string_view> lines = split(editor_.text(), '\n');
  const std::size_t index = where.line - program.files[0].first_line;
  std::string_view line = value > 1 && where.file == 0 && index < lines.size() ? lines[index] : "";
  line.remove_prefix(std::min<std::size_t>(line.size(), std::max(where.column - 1, 0)));
  for (const std::string& word : c::identifiers_in(line)) {
    const auto macro = workload_.constants.find(word);
    if (macro != workload_.constants.end() && macro->second == std::to_string(*value) &&
        builds_.is_fixed(word) && !builds_.outline.undefined.contains(word) &&
        !taken_words_.contains(word))
      return word;
  }
  return ir::to_text(program, *reduction.length);
}

std::string Directives::test_for(const BuildConditions& conditions) {
  checked_texts_.insert(conditions.texts.begin(), conditions.texts.end());
  std::vector<std::string> terms;
  if (!conditions.at_start.empty()) {
    const auto number =
        std::ranges::find(checked_builds_, conditions.at_start) - checked_builds_.begin();
    if (number == std::ssize(checked_builds_)) checked_builds_.push_back(conditions.at_start);
    terms.push_back(fmt::format("defined({}CHECKED_{})", prefix_, number + 1));
  }
  terms.insert(terms.end(), conditions.at_loop.begin(), conditions.at_loop.end());
  return join(terms, " && ");
}

void Directives::insert(std::size_t offset, const std::vector<std::string>& lines,
                        const std::string& test) {
  std::vector<std::string>& added = insertions_[offset];
  const std::vector<std::string> words = c::identifiers_in(join(lines, " "));
  c::Words hidden = taken_words_;
  std::erase_if(hidden,
                [&](const std::string& word) { return std::ranges::count(words, word) == 0; });
  if (!test.empty()) added.push_back("#if " + test);
  for (const std::string& word : hidden)
    extend(added, {"#pragma push_macro(\"" + word + "\")", "#undef " + word});
  extend(added, lines);
  for (const std::string& word : hidden) added.push_back("#pragma pop_macro(\"" + word + "\")");
  if (!test.empty()) added.emplace_back("#endif");
}

void Directives::add(const ir::Program& program, const ParallelRegion& region,
                     const BuildConditions& conditions) {
  const std::string test = test_for(conditions);
  if (region.size() > 1) {
    const std::size_t first = *editor_.find(region.front().report.position);
    const std::size_t last =
        *editor_.after_statement(*editor_.find(region.back().report.position)) - 1;
    const std::string indent = editor_.indentation(first);
    insert(editor_.start(first), {indent + "#pragma omp parallel"}, test);
    insertions_[editor_.start(first)].push_back(indent + "{");
    // A loop that follows on the same line has its directive at this offset too.
    std::vector<std::string>& after =
        insertions_[editor_.text().find_first_not_of(" \t", editor_.end(last))];
    after.insert(after.begin(), indent + "}");
  }
  for (const ParallelLoop& loop : region) {
    for (const ir::Position& position : loop.report.atomics) {
      const std::size_t update = *editor_.find(position);
      if (!insertions_.contains(editor_.start(update)))
        insert(editor_.start(update), {editor_.indentation(update) + "#pragma omp atomic"}, test);
    }
    const std::size_t keyword = *editor_.find(loop.report.position);
    std::vector<std::string> all = clauses(program, loop.report);
    if (loop.nowait && region.size() > 1) all.emplace_back("nowait");
    insert(editor_.start(keyword),
           wrapped(editor_.indentation(keyword),
                   region.size() > 1 ? "#pragma omp for" : "#pragma omp parallel for", all),
           test);
  }
}

rewrite::Edits Directives::edits(std::vector<std::string> first_lines, bool keep_numbers) const {
  extend(first_lines, preamble());
  if (keep_numbers && !first_lines.empty()) first_lines.emplace_back("#line 1");
  rewrite::Edits all;
  if (!first_lines.empty()) all.push_back({0, 0, join(first_lines, "\n") + '\n'});
  for (const auto& [offset, lines] : insertions_)
    all.push_back(editor_.insert_lines(offset, lines, keep_numbers));
  return all;
}

std::vector<std::string> Directives::preamble() const {
  std::vector<std::string> lines;
  if (!checked_builds_.empty())
    lines.emplace_back("/* Loops stay serial in builds for which they were not checked. */");
  for (std::size_t at = 0; at < checked_builds_.size(); ++at) {
    extend(lines, wrapped("", "#if", all_of(checked_builds_[at])));
    extend(lines, {fmt::format("#define {}CHECKED_{}", prefix_, at + 1), "#endif"});
  }
  if (checked_texts_.empty()) return lines;
  extend(lines, {"#ifdef _OPENMP", fmt::format("#define {}QUOTE(...) #__VA_ARGS__", prefix_),
                 fmt::format("#define {0}TEXT(...) {0}QUOTE(__VA_ARGS__)", prefix_)});
  for (const auto& [name, text] : checked_texts_) {
    std::ostringstream message;
    message << std::quoted(
        fmt::format("the OpenMP directives were checked only for {}={}", name, text));
    lines.push_back(fmt::format("_Static_assert(!__builtin_strcmp({0}TEXT({1}), {0}TEXT({2})),",
                                prefix_, name, text));
    lines.push_back(fmt::format("               {});", message.str()));
  }
  lines.emplace_back("#endif");
  return lines;
}

}  // namespace loopcast::transform
