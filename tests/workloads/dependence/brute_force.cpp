#include "tests/workloads/dependence/brute_force.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "workloads/ir/build.hpp"

namespace loopcast::test {
namespace {

using ir::Expr;
using ir::Operator;
using ir::Stmt;
using Place = Memory::key_type;

constexpr std::int64_t garbage = 987'654'321;

class Interpreter {
 public:
  explicit Interpreter(const ir::Program& program) : program_(program) {}

  Trial run(int function, int n) {
    call(function, {n});
    std::erase_if(memory_, [&](const auto& entry) {
      return program_.variables[entry.first.first].function >= 0;
    });
    return {memory_, meetings_};
  }

 private:
  /// The iterations so far of one execution of a loop.
  struct Running {
    int loop = -1;
    int iteration = 0;
    std::map<Place, int> first_use, first_write, last_write;
  };

  void call(int function, const std::vector<std::int64_t>& arguments) {
    const std::vector<int>& parameters = program_.functions[function].parameters;
    for (std::size_t at = 0; at < parameters.size(); ++at)
      memory_[{parameters[at], 0}] = arguments[at];
    execute(program_.functions[function].body);
  }

  void touch(const Place& place, bool write) {
    for (Running& loop : running_) {
      const auto earlier = [&](const std::map<Place, int>& times) {
        return times.contains(place) && times.at(place) < loop.iteration;
      };
      if (earlier(write ? loop.first_use : loop.first_write))
        meetings_[loop.loop].any.insert(place.first);
      if (!write && earlier(loop.last_write)) meetings_[loop.loop].flow.insert(place.first);
      loop.first_use.try_emplace(place, loop.iteration);
      if (!write) continue;
      loop.first_write.try_emplace(place, loop.iteration);
      loop.last_write[place] = loop.iteration;
    }
  }

  std::int64_t load(const Place& place) {
    touch(place, false);
    if (const auto found = memory_.find(place); found != memory_.end()) return found->second;
    return spoilt_.contains(place.first) ? garbage : (place.second * 37 + place.first * 11) % 101;
  }

  Place locate(const Expr& expr) {
    if (expr.kind == Expr::Kind::Variable) return {expr.id, 0};
    Place place = locate(*ir::without_casts(expr.operands[0]));
    place.second += value(*expr.operands[1]) * expr.type->bytes / 8;
    return place;
  }

  static std::int64_t apply(Operator op, std::int64_t a, std::int64_t b) {
    const std::uint64_t x = a;
    const std::uint64_t y = b;
    switch (op) {
      case Operator::Add:
        return x + y;
      case Operator::Subtract:
        return x - y;
      case Operator::Multiply:
        return x * y;
      case Operator::Divide:
        return a / b;
      case Operator::Remainder:
        return a % b;
      case Operator::Min:
        return std::min(a, b);
      case Operator::Max:
        return std::max(a, b);
      case Operator::Less:
        return a < b;
      case Operator::LessEqual:
        return a <= b;
      case Operator::Greater:
        return a > b;
      case Operator::GreaterEqual:
        return a >= b;
      case Operator::Equal:
        return a == b;
      case Operator::And:
        return a != 0 && b != 0;
      default:
        throw std::logic_error("the interpreter lacks an operator");
    }
  }

  std::int64_t value(const Expr& expr) {
    const auto operand = [&](int at) { return value(*expr.operands[at]); };
    switch (expr.kind) {
      case Expr::Kind::Integer:
        return expr.integer;
      case Expr::Kind::Cast:
        return ir::wrap_to(*expr.type, operand(0));
      case Expr::Kind::Unary:
        return apply(Operator::Subtract, 0, operand(0));
      case Expr::Kind::Binary:
        return apply(expr.op, operand(0), operand(1));
      case Expr::Kind::Conditional:
        return operand(operand(0) != 0 ? 1 : 2);
      case Expr::Kind::Call:
        call(expr.id, {operand(0)});
        return 0;
      case Expr::Kind::Builtin:  // malloc or free: a pointer's elements are kept under its own id.
        return 0;
      case Expr::Kind::Assign: {
        std::int64_t result = operand(1);
        const Place place = locate(*expr.operands[0]);
        if (expr.op != Operator::None) result = apply(expr.op, load(place), result);
        touch(place, true);
        return memory_[place] = result;
      }
      default:
        return load(locate(expr));
    }
  }

  void loop(const Stmt& stmt) {
    execute(stmt.body[0]);
    running_.push_back({stmt.loop.id});
    for (; value(*stmt.loop.condition) != 0; ++running_.back().iteration) {
      execute(stmt.body[1]);
      value(*stmt.loop.advance);
    }
    running_.pop_back();
    meetings_[stmt.loop.id].any.erase(stmt.loop.counted->counter);
  }

  void copy_variable(int variable, const Memory& from, Memory& to) {
    std::erase_if(to, [&](const auto& entry) { return entry.first.first == variable; });
    for (const auto& entry : from) {
      if (entry.first.first == variable) to.insert(entry);
    }
  }

  void shared_loop(const ir::Directive& directive, const Stmt& stmt) {
    const ir::CountedLoop& header = *stmt.loop.counted;
    std::vector<std::int64_t> iterations;
    for (std::int64_t at = value(*header.first);
         apply(header.compare, at, value(*header.limit)) != 0; at += value(*header.step)) {
      iterations.push_back(at);
    }
    std::set<int> own{header.counter};
    for (const auto* ids :
         {&directive.privates, &directive.first_privates, &directive.last_privates})
      own.insert(ids->begin(), ids->end());
    const Memory before = memory_;
    Memory after = memory_;
    for (auto next = iterations.rbegin(); next != iterations.rend(); ++next) {
      spoilt_ = own;
      for (const int id : own) copy_variable(id, {}, memory_);
      for (const int id : directive.first_privates) {
        copy_variable(id, before, memory_);
        spoilt_.erase(id);
      }
      memory_[{header.counter, 0}] = *next;
      execute(stmt.body[1]);
      value(*stmt.loop.advance);
      for (const int id : directive.last_privates) {
        if (next == iterations.rbegin()) copy_variable(id, memory_, after);
      }
    }
    spoilt_.clear();
    for (const int id : own) copy_variable(id, after, memory_);
  }

  void execute(const Stmt& stmt) {
    if (stmt.kind == Stmt::Kind::Loop) return loop(stmt);
    if (stmt.kind == Stmt::Kind::If) return execute(stmt.body[value(*stmt.expr) != 0 ? 0 : 1]);
    if (stmt.kind == Stmt::Kind::Directive && stmt.directive.kind == ir::Directive::Kind::For) {
      return shared_loop(stmt.directive, stmt.body[0]);
    }
    if (stmt.expr) {
      const std::int64_t result = value(*stmt.expr);
      if (stmt.kind == Stmt::Kind::Declare) memory_[{stmt.variable, 0}] = result;
    }
    std::vector<const Stmt*> waiting;
    for (const Stmt& step : stmt.body) {
      waiting.push_back(&step);
      for (; !waiting.empty() && (!step.directive.nowait || &step == &stmt.body.back());
           waiting.pop_back())
        execute(*waiting.back());
    }
  }

  const ir::Program& program_;
  Memory memory_;
  std::set<int> spoilt_;  ///< Private copies, which start as garbage.
  std::vector<Running> running_;
  std::map<int, Meetings> meetings_;
};

}  // namespace

Trial try_out(const ir::Program& program, int function, int n) {
  return Interpreter(program).run(function, n);
}

}  // namespace loopcast::test
