// Writes a shared loop whose chunks come from one of our own schedules.
#include <fmt/core.h>

#include <algorithm>

#include "sim/adaptive/calls.hpp"
#include "validation/native/c_statements.hpp"

namespace loopcast::native {

/// The directive shares out one iteration for each thread, so that its clauses and its barrier
/// keep their meaning. Inside, each thread asks for chunks.
void StatementWriter::dealt_loop(const ir::Stmt& stmt, const std::vector<const ir::Stmt*>& loops,
                                 const std::vector<std::string>& firsts,
                                 const std::string& construct, const std::string& each_iteration) {
  std::string total = "1";
  for (std::size_t at = 0; at < loops.size(); ++at) {
    const ir::CountedLoop& header = *loops[at]->loop.counted;
    line(fmt::format("const long lc_from_{0} = {1}, lc_by_{0} = {2}, lc_trips_{0} = {3};", at,
                     firsts[at], c_.text(header.step), c_.text(adaptive::trips_of(header))));
    total += fmt::format(" * lc_trips_{}", at);
  }
  // For `lastprivate`, the last thread keeps the last iteration back and runs it at its end.
  const bool keeps_last = !stmt.directive.last_privates.empty();
  line(fmt::format("const long lc_total = {0}, lc_dealt = lc_total - ({1:d} && lc_total > 0);",
                   total, keeps_last));
  line("const int lc_team = omp_get_num_threads();");
  position_ = stmt.position;
  line("#pragma omp " + construct);
  line("for (int lc_member = 0; lc_member < lc_team; ++lc_member) {");
  line("long lc_next = 0, lc_stop = 0;");
  line("for (int lc_more = 1; lc_more;) {");
  line(fmt::format("lc_more = lc_policy_chunk({}, lc_dealt, &lc_next, &lc_stop);",
                   loops[0]->loop.id));
  line(
      "if (!lc_more) lc_next = lc_dealt, lc_stop = lc_member == lc_team - 1 ? lc_total : "
      "lc_dealt;");
  line("const long lc_last = lc_stop;");
  if (stmt.directive.simd) line("#pragma GCC ivdep");
  line("for (long lc_at = lc_next; lc_at < lc_last; ++lc_at) {");
  std::string rest = "lc_at";
  std::string after;
  for (std::size_t at = loops.size(); at-- > 0;) {
    const int counter = loops[at]->loop.counted->counter;
    const std::string name = c_.variable_name(counter);
    line(fmt::format("{0} = lc_from_{1} + {2}{3} * lc_by_{1};",
                     c_.declare(*program_.variables[counter].type, name), at, rest,
                     at == 0 ? "" : fmt::format(" % lc_trips_{}", at)));
    rest += fmt::format(" / lc_trips_{}", at);
    if (std::ranges::count(stmt.directive.last_privates, counter) > 0) {
      after += fmt::format("{0} = lc_from_{1} + lc_trips_{1} * lc_by_{1};", name, at);
    }
  }
  if (!each_iteration.empty()) line(each_iteration);
  statement(loops.back()->body[1]);
  line("}");
  line("}");
  line(after);
  line("}");
}

}  // namespace loopcast::native
