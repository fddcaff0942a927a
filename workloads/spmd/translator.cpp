#include "workloads/spmd/translator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cassert>

#include "workloads/ir/walk.hpp"
#include "workloads/spmd/elementwise.hpp"
#include "workloads/spmd/inspection.hpp"
#include "workloads/spmd/overlap.hpp"
#include "workloads/spmd/sections.hpp"

namespace loopcast::spmd {
namespace {

using distribution::Form;

void append(Stmts& out, Stmts more) { std::ranges::move(more, std::back_inserter(out)); }

/// `translate` makes one and calls `run` once. It goes down the statements in order, and keeps a
/// frame for each loop and branch around the one in hand. Each nest is analyzed and written at
/// once; its inspector and its exchanges go before the outermost frame that they may leave. The
/// statements that mark an inspector stale can lie anywhere, so they are added at the end.
class Translator {
 public:
  explicit Translator(Context& context) : context_(context), code_(context.code) {}

  Stmt run(const Stmt& body) {
    assert(context_.liveness.contains(&body));
    Stmt made = block(body);
    assert(frames_.empty());
    for (const auto& [nest, inputs, flag] : flags_)
      flag_changes(context_, made, nest, inputs, flag);
    return made;
  }

 private:
  /// A loop that every rank runs in full, or with no `loop` a branch.
  struct Frame {
    const Stmt* loop = nullptr;
    Variables written;
    Stmts before;
  };
  struct Flag {
    int nest;
    Variables inputs;
    ExprPtr stale;
  };

  bool touches_arrays(const Stmt& stmt, bool writes) const {
    const Uses uses = context_.uses(stmt);
    return std::ranges::any_of(context_.arrays, [&](const Array& array) {
      return (writes ? uses.written : uses.read).contains(array.variable);
    });
  }

  /// A loop round other loops that picks no elements is a loop over time.
  bool starts_nest(const Stmt& loop) const {
    if (!has_loop(loop.body[1])) return true;
    if (!loop.loop.counted) return false;
    const Variables counter{loop.loop.counted->counter};
    const auto follows_counter = [&](const Stmt& stmt) {
      return mentions(stmt.loop.condition, counter) ||
             (context_.has_integer(context_.uses(stmt).killed) && mentions(stmt.expr, counter));
    };
    return picks_elements(context_, loop) || any_stmt(loop.body[1], follows_counter);
  }

  Stmt block(const Stmt& stmt) {
    Stmts out;
    if (stmt.kind != Stmt::Kind::Block) {
      statement(stmt, out);
    } else {
      for (const Stmt& child : stmt.body) statement(child, out);
    }
    return ir::make_block(std::move(out), stmt.position);
  }

  void statement(const Stmt& stmt, Stmts& out) {
    if (!touches_arrays(stmt, false)) return out.push_back(stmt);
    if (stmt.kind == Stmt::Kind::Block) return out.push_back(block(stmt));
    const bool is_loop = stmt.kind == Stmt::Kind::Loop;
    const bool elementwise = context_.strategy == Strategy::Elementwise;
    if (is_loop ? starts_nest(stmt)
                : stmt.kind == Stmt::Kind::Expression && touches_arrays(stmt, true)) {
      const Nest nest = analyze(context_, stmt, elementwise);
      if (elementwise || can_exchange_first(context_, nest)) return write_nest(nest, out);
      if (!has_loop(stmt.body[1])) {
        note(stmt,
             "an element may be read on one rank after another has assigned it, so each "
             "remote read is a message");
        return write_nest(analyze(context_, stmt, true), out);
      }
    }
    Stmts reads;
    Elements elements = broadcast_reads(context_, is_loop ? stmt.loop.condition : stmt.expr, reads);
    if (!reads.empty()) {
      const int nest = add_nest(stmt, "broadcast");
      context_.out.nests[nest].tallies.push_back({-1, static_cast<int>(elements.size())});
      reads.insert(reads.begin(), host_statement(Call::Enter, {nest}));
      reads.push_back(host_statement(Call::Leave, {nest}));
    }
    Stmt made = with_elements(stmt, elements, false);
    if (is_loop) return write_loop(stmt, std::move(made), std::move(reads), out);
    append(out, std::move(reads));
    frames_.emplace_back();
    for (const Stmt& arm : stmt.body) made.body.push_back(block(arm));
    frames_.pop_back();
    out.push_back(std::move(made));
  }

  void write_loop(const Stmt& loop, Stmt made, Stmts test, Stmts& out) {
    made.body.push_back(block(loop.body[0]));
    const bool skips =
        context_.target == Target::Simulation && !in_repetition_ && repeats(context_, loop);
    const bool was_in_repetition = std::exchange(in_repetition_, in_repetition_ || skips);
    frames_.push_back({&loop, context_.uses(loop).written});
    made.body.push_back(block(loop.body[1]));
    append(out, std::move(frames_.back().before));
    frames_.pop_back();
    in_repetition_ = was_in_repetition;
    if (skips) {
      const ir::Bounds bounds = *bounds_of(loop);
      const Long left = (value_of(bounds.last) - code_.variable(bounds.counter)) / bounds.step + 1;
      Stmts& body = made.body[1].body;
      body.insert(body.begin(), when(host_call(Call::Step, {loop.loop.id, left}),
                                     {{.kind = Stmt::Kind::Break, .position = loop.position}}));
    }
    out.push_back(with_test(context_, std::move(made), std::move(test)));
  }

  void note(const Stmt& stmt, const std::string& text) {
    context_.out.notes.push_back(to_string(code_.program.locate(stmt.position)) + ": " + text);
  }

  int add_nest(const Stmt& stmt, std::string strategy) {
    const int line = stmt.position.line;
    context_.out.nests.push_back(
        {stmt.kind == Stmt::Kind::Loop ? stmt.loop.label : fmt::format("line {}", line), line,
         std::move(strategy)});
    return context_.out.communication.nests++;
  }

  /// How many of the enclosing frames something must stay inside if it depends on `inputs`, and
  /// cannot leave the loops for which `stops` holds.
  std::size_t depth_for(const Variables& inputs,
                        const std::function<bool(const Stmt&)>& stops = {}) const {
    const bool has_memory = std::ranges::any_of(
        inputs, [&](int id) { return id >= 0 && code_.program.variables[id].type->element; });
    std::size_t depth = frames_.size();
    for (; depth > 0; --depth) {
      const Frame& frame = frames_[depth - 1];
      if (frame.loop == nullptr || overlap(frame.written, inputs) ||
          (has_memory && frame.written.contains(hidden_state)) || (stops && stops(*frame.loop)))
        break;
    }
    return depth;
  }

  Stmts& at_depth(std::size_t depth, Stmts& here) {
    return depth == frames_.size() ? here : frames_[depth].before;
  }

  /// The exchanges of the nest by depth. Each array travels as early as it can.
  std::map<std::size_t, Description> describe_reads(const Nest& nest,
                                                    const Variables& inspector_inputs) {
    const auto add_reads = [&](int array, Description& description) {
      for (const Reference* read : nest.references()) {
        if (read->access.array != array || !read->access.reads) continue;
        auto& inspected = description.exchange.inspected;
        const bool watched = read->inspected && !nest.closed_form;
        if (watched && std::ranges::count(inspected, array) == 0) inspected.push_back(array);
        if (!watched && (!read->local || context_.inspects_all()))
          describe(context_, nest, *read, description);
      }
    };
    std::map<std::size_t, Description> exchanges;
    for (int array = 0; array < std::ssize(context_.arrays); ++array) {
      Description alone;
      add_reads(array, alone);
      if (alone.exchange.sections.empty() && alone.exchange.inspected.empty()) continue;
      Variables inputs = alone.exchange.inspected.empty() ? Variables{} : inspector_inputs;
      for (const Linear& argument : alone.arguments)
        inputs.merge(context_.uses(value_of(argument).expr).read);
      const std::size_t depth = depth_for(
          inputs, [&](const Stmt& loop) { return may_change_reads(context_, loop, nest, array); });
      add_reads(array, exchanges[depth]);
    }
    for (auto& [depth, description] : exchanges) {
      distribution::Exchange& exchange = description.exchange;
      std::ranges::stable_sort(exchange.sections, {}, &distribution::Section::statement);
      exchange.arguments = static_cast<int>(description.arguments.size());
      exchange.compiled = !context_.inspects_all() && exchange.inspected.empty();
      exchange.form = context_.strategy == Strategy::Enumerated ? Form::Enumerated
                      : context_.strategy == Strategy::Interval ? Form::Interval
                                                                : Form::Cyclic;
    }
    return exchanges;
  }

  /// The inspector goes as far out as its inputs allow, and runs again only after they change.
  void place_inspector(int id, Inspection inspection, Stmts& out) {
    const std::size_t depth = depth_for(inspection.inputs);
    if (depth > 0) {
      const ExprPtr stale = code_.variable("stale");
      context_.prologue.push_back(ir::make_declare(stale->id, Long(1).expr));
      flags_.push_back({id, inspection.inputs, stale});
      inspection.code = when(stale, {std::move(inspection.code), assign(stale, Long(0).expr)});
    }
    at_depth(depth, out).push_back(std::move(inspection.code));
  }

  Stmt write_exchanged(const Nest& nest, int id, Stmts& out) {
    auto& planned = context_.out.communication.exchanges;
    // The innermost exchange is not planned yet, so its number is put in below.
    const Stmts wait{host_statement(Call::Finish, {-1})};
    const auto edges_last =
        context_.overlaps ? write_edges_last(context_, nest, wait) : std::nullopt;
    Stmt executor = edges_last ? *edges_last : write_executor(context_, nest);
    bool overlapped = edges_last.has_value();
    Variables inputs;
    if (has_call(executor, Call::Touch)) {
      const Sorting sorting{context_.overlaps && !overlapped ? sortable_loop(context_, nest) : -1,
                            code_.variable("late")};
      Inspection inspection = write_inspector(context_, nest, id, executor, sorting);
      inputs = inspection.inputs;
      place_inspector(id, std::move(inspection), out);
      if (!nest.closed_form) context_.out.uniform = false;
      if (sorting.loop >= 0) {
        const Stmt pause = when(comparison(sorting.late, Operator::Equal, 1), wait);
        executor = code_.loop(sorting.late, 0, 2, {pause, std::move(executor)}, *nest.root);
        overlapped = true;
      }
    }
    Stmt finish;
    for (auto& [depth, description] : describe_reads(nest, inputs)) {
      Stmts& place = at_depth(depth, out);
      for (Index at = 0; at < std::ssize(description.arguments); ++at) {
        place.push_back(host_statement(Call::Argument, {at, value_of(description.arguments[at])}));
      }
      place.push_back(host_statement(Call::Start, {std::ssize(planned)}));
      const bool splits = overlapped && &place == &out;
      (splits ? finish : place.emplace_back()) =
          host_statement(Call::Finish, {std::ssize(planned)});
      if (context_.overlaps && !overlapped && &place == &out) {
        note(*nest.root,
             "the exchange blocks, since no iteration is known to be free to run before it ends");
      }
      context_.out.nests[id].strategy = description.exchange.compiled ? "compiled" : "inspector";
      description.exchange.nest = id;
      planned.push_back(std::move(description.exchange));
    }
    ir::change_each_stmt(executor, [&](Stmt& stmt) {
      if (stmt.expr && is_call(*stmt.expr, Call::Finish)) stmt = finish;
    });
    note_shares(context_, nest);
    return executor;
  }

  void write_nest(const Nest& nest, Stmts& out) {
    const int id = add_nest(*nest.root, nest.elementwise ? "elementwise" : "");
    Stmt executor =
        nest.elementwise ? write_elementwise(context_, nest) : write_exchanged(nest, id, out);
    NestInfo& info = context_.out.nests[id];
    ir::for_each_stmt(executor, [&](const Stmt& stmt) {
      if (info.loop < 0 && stmt.kind == Stmt::Kind::Loop) info.loop = stmt.loop.id;
    });
    bool repeated = false;
    for (const Reference* each : nest.references()) {
      info.tallies.push_back({each->loops.empty() ? -1 : each->loops.back()->loop.id,
                              each->access.reads ? 1 : 0, each->access.writes ? 1 : 0});
      repeated = repeated || (each->owners.empty() && !each->local && !each->sifted);
    }
    if (repeated && !nest.elementwise) {
      note(*nest.root,
           "every rank repeats a part of this loop, and needs all that the part reads, "
           "because what it assigns is not distributed");
    }
    Stmts after;
    out.push_back(host_statement(Call::Enter, {id}));
    for (const Accumulator& accumulator : nest.accumulators) {
      write_reduction(context_, accumulator, *nest.root, out, after);
    }
    out.push_back(std::move(executor));
    append(out, std::move(after));
    out.push_back(host_statement(Call::Leave, {id}));
  }

  Context& context_;
  Code& code_;
  std::vector<Frame> frames_;
  std::vector<Flag> flags_;
  bool in_repetition_ = false;
};

}  // namespace

Stmt translate(Context& context, const Stmt& body) { return Translator(context).run(body); }

}  // namespace loopcast::spmd
