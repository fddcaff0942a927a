// A loop uses a few fields of each struct in an array, and fetches them all: give each field an
// array of its own.
#include <fmt/core.h>

#include <algorithm>

#include "studies/advice/rules.hpp"
#include "workloads/ir/walk.hpp"
#include "workloads/rewrite/struct_of_arrays.hpp"

namespace loopcast::advice {
namespace {

/// Of each struct, in the loop's own text.
std::int64_t bytes_used(const ir::Program& program, const ir::Stmt& loop,
                        const ir::Record& record) {
  std::set<int> fields;
  ir::for_each_expr(loop, [&](const ir::Expr& expr) {
    if (expr.kind == ir::Expr::Kind::Member &&
        &program.records[expr.operands[0]->type->record] == &record)
      fields.insert(expr.id);
  });
  std::int64_t bytes = 0;
  for (const int field : fields) bytes += record.fields[field].type->bytes;
  return bytes;
}

}  // namespace

Findings unused_fields(Study& study) {
  const Result& result = study.result();
  const rewrite::Editor editor(study.written().program);
  const ir::Program& program = editor.program;
  std::set<const ir::Record*> seen;
  Findings findings;
  for (int id = 0; id < std::ssize(program.variables); ++id) {
    const ir::Variable& array = program.variables[id];
    const ir::Record* const record = rewrite::element_record(program, array);
    if (record == nullptr || !seen.insert(record).second) continue;
    const auto used = [&](const LoopResult& loop) {
      return loop.id < program.loop_count ? bytes_used(program, editor.loop(loop.id), *record) : 0;
    };
    const LoopResult* const loop = innermost_with(result, [&](const LoopResult& each) {
      return used(each) > 0 && used(each) < record->bytes ? each.time_s : 0;
    });
    if (loop == nullptr || loop->time_s < least_gain * result.time_s) continue;
    const rewrite::Edits edits = rewrite::struct_of_arrays(editor, id);
    if (!study.is_safe(edits)) continue;
    findings.push_back(
        {places_of({loop}),
         fmt::format(
             "the loop uses {} of the {} bytes of each element of {}, and waits for data for "
             "{} of its time",
             used(*loop), record->bytes, array.name,
             percent(elapsed(*loop, memory_time(result, loop->causes)), loop->time_s)),
         {{.text = fmt::format("turn the array of structs into a struct of arrays, one for each "
                               "field: {0}_{1}[i] for {0}[i].{1}",
                               array.name, record->fields[0].name),
           .edits = edits}}});
  }
  return findings;
}

}  // namespace loopcast::advice
