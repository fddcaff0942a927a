#include "workloads/transform/annotate.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <iterator>
#include <map>

#include "common/text.hpp"
#include "workloads/c/source_text.hpp"
#include "workloads/description.hpp"
#include "workloads/ir/build.hpp"
#include "workloads/ir/print.hpp"
#include "workloads/transform/parallelize.hpp"
#include "workloads/transform/source_layout.hpp"

namespace loopcast::transform {
namespace {

constexpr std::size_t widest_line = 100;
constexpr std::string_view blanks = " \t";

/// Lines to add, by the offset of the token that they go before or of the end that they go after.
using Insertions = std::map<std::size_t, std::vector<std::string>>;

std::size_t line_start(std::string_view text, std::size_t offset) {
  return text.substr(0, offset).rfind('\n') + 1;
}

std::string indentation(std::string_view text, std::size_t offset) {
  const std::size_t start = line_start(text, offset);
  return std::string(text.substr(start, text.find_first_not_of(blanks, start) - start));
}

class Directives {
 public:
  Directives(const Workload& workload, const SourceLayout& layout)
      : workload_(workload),
        program_(workload.program),
        text_(program_.files[0].text),
        layout_(layout) {}

  void add(const ParallelRegion& region, Insertions& insertions) const {
    const ir::Position& first = region.front().report.position;
    const std::string indent = indentation(text_, layout_.start(first));
    if (region.size() > 1) {
      std::vector<std::string>& opening = insertions[layout_.start(first)];
      opening.insert(opening.end(), {indent + "#pragma omp parallel", indent + "{"});
      insertions[layout_.end(region.back().report.position)].push_back(indent + "}");
    }
    for (const ParallelLoop& loop : region) {
      for (const ir::Position& update : loop.report.atomics) {
        insertions[layout_.start(update)] = {indentation(text_, layout_.start(update)) +
                                             "#pragma omp atomic"};
      }
      const std::size_t start = layout_.start(loop.report.position);
      const std::string own_indent = indentation(text_, start);
      std::vector<std::string>& lines = insertions[start];
      lines.push_back(own_indent +
                      (region.size() > 1 ? "#pragma omp for" : "#pragma omp parallel for"));
      std::vector<std::string> all = clauses(loop.report);
      if (loop.nowait && region.size() > 1) all.emplace_back("nowait");
      for (const std::string& clause : all) {
        if (lines.back().size() + clause.size() + 3 > widest_line) {
          lines.back() += " \\";
          lines.push_back(own_indent + "   ");
        }
        lines.back() += " " + clause;
      }
    }
  }

 private:
  std::vector<std::string> clauses(const dependence::LoopReport& report) const {
    std::vector<std::string> all;
    const auto list = [&](const char* clause, std::vector<int> ids) {
      std::sort(ids.begin(), ids.end());
      std::vector<std::string_view> names;
      names.reserve(ids.size());
      for (const int id : ids) names.emplace_back(program_.variables[id].name);
      if (!names.empty()) all.push_back(fmt::format("{}({})", clause, join(names, ", ")));
    };
    list("private", report.scoping.privates);
    list("firstprivate", report.scoping.first_privates);
    list("lastprivate", report.scoping.last_privates);
    for (const ir::Reduction& reduction : report.scoping.reductions) {
      const std::string section =
          reduction.first
              ? fmt::format("[{}:{}]", ir::to_text(program_, *reduction.first), length(reduction))
              : "";
      all.push_back(fmt::format("reduction({}: {}{})", ir::spelling(reduction.op),
                                program_.variables[reduction.variable].name, section));
    }
    return all;
  }

  /// The macro that a length came from keeps the clause right when the macro changes.
  std::string length(const ir::Reduction& reduction) const {
    const auto value = ir::integer_value(reduction.length);
    const ir::Position& own = reduction.length->position;
    const ir::Position& where =
        own.line > 0 ? own : program_.variables[reduction.variable].position;
    const std::vector<std::string_view> lines = split(text_, '\n');
    const std::size_t index = where.line - program_.files[0].first_line;
    std::string_view line =
        value > 1 && where.file == 0 && index < lines.size() ? lines[index] : "";
    line.remove_prefix(std::min<std::size_t>(line.size(), std::max(where.column - 1, 0)));
    for (std::size_t at = 0; at < line.size(); at = c::piece_end(line, at)) {
      const auto macro =
          workload_.constants.find(std::string(line.substr(at, c::piece_end(line, at) - at)));
      if (macro != workload_.constants.end() && macro->second == std::to_string(*value))
        return macro->first;
    }
    return ir::to_text(program_, *reduction.length);
  }

  const Workload& workload_;
  const ir::Program& program_;
  std::string_view text_;
  const SourceLayout& layout_;
};

/// Whether nothing but whole comments follows on the line.
bool is_line_end(std::string_view text, std::size_t offset) {
  for (; offset < text.size() && text[offset] != '\n'; offset = c::piece_end(text, offset)) {
    const std::string_view piece = text.substr(offset, c::piece_end(text, offset) - offset);
    const bool comment = piece.starts_with("//") || piece.starts_with("/*");
    if (comment ? piece.find('\n') != std::string_view::npos : !trim(piece).empty()) return false;
  }
  return true;
}

/// `saved` holds the lines as the file has them, in its own encoding and with its own line ends.
std::string insert(std::string_view text, const std::vector<std::string_view>& saved,
                   const Insertions& insertions) {
  const std::vector<std::string_view> lines = split(text, '\n');
  const std::string ending = saved.front().ends_with('\r') ? "\r\n" : "\n";
  std::string result;
  auto next = insertions.begin();
  for (std::size_t number = 0; number < lines.size(); ++number) {
    const std::size_t start = lines[number].data() - text.data();
    const std::size_t end = start + lines[number].size();
    std::size_t written = start;
    std::string after;
    for (; next != insertions.end() && next->first <= end; ++next) {
      const std::string added = join(next->second, ending) + ending;
      const std::string_view before = text.substr(written, next->first - written);
      if (is_line_end(text, next->first)) {
        after += added;
      } else if (trim(before).empty()) {
        result += added;
      } else {
        result += (written > start ? indentation(text, start) : "") +
                  std::string(before.substr(0, before.find_last_not_of(blanks) + 1));
        result += ending + added;
        written = text.find_first_not_of(blanks, next->first);
      }
    }
    if (written == start) {
      result += saved[number];
    } else {
      result += indentation(text, start) + std::string(text.substr(written, end - written)) +
                ending.substr(0, ending.size() - 1);
    }
    if (number + 1 < lines.size() || !after.empty()) result += '\n' + after;
  }
  return result;
}

/// The bytes of the workload's C file; empty if it has none, or if its lines are not the text's.
std::string saved_bytes(const Workload& workload) {
  const Document* source = workload.resolved.find("source");
  if (source == nullptr) return "";
  std::ifstream file(source->text, std::ios::binary);
  std::string bytes{std::istreambuf_iterator<char>(file), {}};
  const std::string& text = workload.program.files[0].text;
  const bool alike =
      bytes.find('\0') == std::string::npos &&
      std::count(bytes.begin(), bytes.end(), '\n') == std::count(text.begin(), text.end(), '\n');
  return alike ? bytes : "";
}

}  // namespace

Annotated annotate(Workload workload) {
  Annotated result;
  Document unknown = Document::list();
  unknown.items = one_or_more(workload.resolved.find("unknown"));
  std::vector<std::string> macros;
  const Document* params = workload.resolved.find("params");
  const std::string& text = workload.program.files[0].text;
  const auto& variables = workload.program.variables;
  for (const Document& param : params != nullptr ? params->items : std::vector<Document>{}) {
    const std::string& value = workload.params.at(param.key);
    if (!workload.constants.contains(param.key)) {
      const auto is_it = [&](const ir::Variable& variable) { return variable.name == param.key; };
      if (std::any_of(variables.begin(), variables.end(), is_it))
        unknown.items.push_back(Document::scalar(param.key));
    } else if (workload.resolved.find("code") != nullptr &&
               text.find("define " + param.key + " ") == std::string::npos) {
      result.text += fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", param.key, value);
    } else {
      macros.push_back(param.key + " = " + value);
    }
  }
  workload.resolved.set("unknown", std::move(unknown));

  const SourceLayout layout(workload.program);
  const ParallelPlan plan = plan_parallelism(workload, &layout);
  Insertions insertions;
  for (const ParallelRegion& region : plan.regions)
    Directives(workload, layout).add(region, insertions);
  const std::string bytes = saved_bytes(workload);
  result.text += insert(text, split(bytes.empty() ? text : bytes, '\n'), insertions);
  result.notes = plan.notes;
  result.notes.push_back(summarize(plan));
  if (!macros.empty() && !plan.regions.empty()) {
    result.notes.push_back("the directives were checked for " + join(macros, ", ") +
                           ", which the file itself does not say");
  }
  return result;
}

}  // namespace loopcast::transform
