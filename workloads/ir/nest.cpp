#include "workloads/ir/nest.hpp"

#include <algorithm>

namespace loopcast::ir {
namespace {

int depth_of(const Stmt& stmt) {
  int deepest = 0;
  for (const Stmt& child : stmt.body) deepest = std::max(deepest, depth_of(child));
  return deepest + (stmt.kind == Stmt::Kind::Loop ? 1 : 0);
}

std::vector<const Stmt*> steps_of(const Stmt& body) {
  if (body.kind != Stmt::Kind::Block) return {&body};
  if (body.body.size() == 1) return steps_of(body.body[0]);
  std::vector<const Stmt*> steps;
  steps.reserve(body.body.size());
  for (const Stmt& step : body.body) steps.push_back(&step);
  return steps;
}

}  // namespace

const Directive* Level::sharing() const {
  for (const Stmt* stmt = head; stmt != loop; stmt = stmt->body.data()) {
    if (stmt->directive.kind == Directive::Kind::For) return &stmt->directive;
  }
  return nullptr;
}

const Stmt* loop_below(const Stmt& head) {
  if (head.kind != Stmt::Kind::Directive) return head.kind == Stmt::Kind::Loop ? &head : nullptr;
  const bool belongs = head.directive.takes_loop() || head.directive.combined;
  return belongs ? loop_below(head.body[0]) : nullptr;
}

std::vector<Level> levels_from(const Stmt& head) {
  std::vector<Level> levels{{&head, loop_below(head)}};
  while (true) {
    const std::vector<const Stmt*> steps = steps_of(levels.back().loop->body[1]);
    auto deepest = steps.end();
    for (auto step = steps.begin(); step != steps.end(); ++step) {
      if (loop_below(**step) != nullptr &&
          (deepest == steps.end() || depth_of(**step) >= depth_of(**deepest)))
        deepest = step;
    }
    if (deepest == steps.end()) return levels;
    const Level next{*deepest, loop_below(**deepest)};
    if (next.sharing() != nullptr || !next.loop->loop.counted) return levels;
    levels.back().before = {steps.begin(), deepest};
    levels.back().after = {deepest + 1, steps.end()};
    levels.push_back(next);
  }
}

const Stmt* find_head(const Stmt& body, int loop) {
  if (const Stmt* below = loop_below(body); below != nullptr && below->loop.id == loop)
    return &body;
  for (const Stmt& child : body.body) {
    if (const Stmt* head = find_head(child, loop)) return head;
  }
  return nullptr;
}

}  // namespace loopcast::ir
