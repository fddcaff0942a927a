// Writes a shared loop as one over the numbers of its iterations. That is needed where the chunks
// come from one of our own schedules, and for a collapsed triangle, which OpenMP gives no schedule.
#include <fmt/core.h>

#include <algorithm>

#include "studies/policies/prepare.hpp"
#include "validation/native/c_statements.hpp"
#include "workloads/adaptive/calls.hpp"
#include "workloads/ir/bounds.hpp"
#include "workloads/ir/directives.hpp"
#include "workloads/ir/nest.hpp"
#include "workloads/ir/walk.hpp"

namespace loopcast::native {
namespace {

/// Whether the inner of two collapsed loops has bounds that follow the outer one's counter.
bool is_ragged(const std::vector<const ir::Stmt*>& loops) {
  if (loops.size() != 2) return false;
  const ir::CountedLoop& inner = *loops[1]->loop.counted;
  const ir::Variables outer{loops[0]->loop.counted->counter};
  return ir::mentions(inner.first, outer) || ir::mentions(inner.limit, outer);
}

/// Counts a triangle's iterations, and gives each thread a cursor that starts at the first row.
/// The fields are the outer counter's declaration, and the inner loop's first, step and trips.
constexpr std::string_view count_rows = R"(long lc_total = 0, lc_end_1 = 0;
for (long lc_row = 0; lc_row < lc_trips_0; ++lc_row) {{
  {0} = lc_from_0 + lc_row * lc_by_0;
  lc_total += {3};
  lc_end_1 = {1} + {3} * {2};
}}
long lc_row = -1, lc_row_start = 0, lc_row_end = 0;)";

/// Moves the cursor to the row of iteration `lc_at`.
constexpr std::string_view find_row = R"(if (lc_at < lc_row_start) lc_row = -1, lc_row_end = 0;
while (lc_at >= lc_row_end) {{
  {0} = lc_from_0 + ++lc_row * lc_by_0;
  lc_row_start = lc_row_end;
  lc_row_end += {1};
}})";

}  // namespace

bool StatementWriter::is_dealt(const ir::Stmt& stmt) const {
  return is_directive(stmt, ir::Directive::Kind::For) &&
         adaptive::own_schedule(settings_, ir::collapsed_loops(stmt)[0]->loop.id);
}

bool StatementWriter::is_numbered(const ir::Stmt& stmt) const {
  return is_dealt(stmt) ||
         (is_directive(stmt, ir::Directive::Kind::For) && is_ragged(ir::collapsed_loops(stmt)));
}

/// The directive shares out one iteration for each thread, so that its clauses and its barrier
/// keep their meaning. Inside, each thread asks for chunks. Leaves three braces open.
void StatementWriter::deal_chunks(const ir::Stmt& stmt, const std::string& construct,
                                  const std::string& last_values) {
  // For `lastprivate`, the last thread keeps the last iteration back and runs it at its end.
  line(fmt::format("const long lc_dealt = lc_total - ({:d} && lc_total > 0);",
                   !stmt.directive.last_privates.empty()));
  line("const int lc_team = omp_get_num_threads();");
  position_ = stmt.position;
  line("#pragma omp " + construct);
  line("for (int lc_member = 0; lc_member < lc_team; ++lc_member) {");
  line(last_values);
  line("long lc_next = 0, lc_stop = 0;");
  line("for (int lc_more = 1; lc_more;) {");
  line(fmt::format("lc_more = lc_policy_chunk({}, lc_dealt, &lc_next, &lc_stop);",
                   ir::collapsed_loops(stmt)[0]->loop.id));
  line(
      "if (!lc_more) lc_next = lc_dealt, lc_stop = lc_member == lc_team - 1 ? lc_total : "
      "lc_dealt;");
  line("const long lc_last = lc_stop;");
  if (stmt.directive.simd) line("#pragma GCC ivdep");
  line("for (long lc_at = lc_next; lc_at < lc_last; ++lc_at) {");
}

void StatementWriter::numbered_loop(const ir::Stmt& stmt, const std::vector<std::string>& firsts,
                                    const std::string& construct,
                                    const std::string& each_iteration) {
  const std::vector<const ir::Stmt*> loops = ir::collapsed_loops(stmt);
  const bool ragged = is_ragged(loops);
  std::vector<std::string> counters, steps, trips;
  std::string last_values;
  for (std::size_t at = 0; at < loops.size(); ++at) {
    const ir::CountedLoop& header = *loops[at]->loop.counted;
    const std::string name = c_.variable_name(header.counter);
    counters.push_back(c_.declare(*program_.variables[header.counter].type, name));
    steps.push_back(c_.text(header.step));
    trips.push_back(c_.text(ir::trips_of(header).expr));
    if (std::ranges::count(stmt.directive.last_privates, header.counter) > 0)
      last_values += fmt::format("{} = lc_end_{};", name, at);
  }

  std::string total = "1";
  for (std::size_t at = 0; at < (ragged ? 1 : loops.size()); ++at) {
    line(
        fmt::format("const long lc_from_{0} = {1}, lc_by_{0} = {2}, lc_trips_{0} = {3}, "
                    "lc_end_{0} = lc_from_{0} + lc_trips_{0} * lc_by_{0};",
                    at, firsts[at], steps[at], trips[at]));
    total += fmt::format(" * lc_trips_{}", at);
  }
  line(ragged ? fmt::format(count_rows, counters[0], firsts[1], steps[1], trips[1])
              : fmt::format("const long lc_total = {};", total));

  if (is_dealt(stmt)) {
    deal_chunks(stmt, construct, last_values);
  } else {
    position_ = stmt.position;
    line("#pragma omp " + construct);
    line("for (long lc_at = 0; lc_at < lc_total; ++lc_at) {");
    line(last_values);
    line("{");  // The counters inside hide those that have their last values.
  }

  if (ragged) {
    line(fmt::format(find_row, counters[0], trips[1]));
    line(counters[0] + " = lc_from_0 + lc_row * lc_by_0;");
    line(fmt::format("{} = {} + (lc_at - lc_row_start) * {};", counters[1], firsts[1], steps[1]));
  } else {
    std::string rest = "lc_at";
    for (std::size_t at = loops.size(); at-- > 0;) {
      line(fmt::format("{0} = lc_from_{1} + {2}{3} * lc_by_{1};", counters[at], at, rest,
                       at == 0 ? "" : fmt::format(" % lc_trips_{}", at)));
      rest += fmt::format(" / lc_trips_{}", at);
    }
  }
  if (!each_iteration.empty()) line(each_iteration);
  statement(loops.back()->body[1]);
  for (int open = is_dealt(stmt) ? 3 : 2; open > 0; --open) line("}");
}

}  // namespace loopcast::native
