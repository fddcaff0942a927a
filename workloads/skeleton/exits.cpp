#include "workloads/skeleton/exits.hpp"

#include <algorithm>

namespace loopcast::skeleton {
namespace {

/// `body` is that of the innermost loop around `nodes`.
void find_exits(const std::vector<Node>& nodes, const std::vector<Node>& body,
                std::map<Register, bool>& staying) {
  for (const Node& node : nodes) {
    if (node.kind == Node::Kind::If && leaves(node.body, body) != leaves(node.other, body))
      staying[node.a] = leaves(node.other, body);
    if (node.loop.condition != no_register) staying[node.loop.condition] = true;
    find_exits(node.body, node.kind == Node::Kind::Loop ? node.body : body, staying);
    find_exits(node.other, body, staying);
  }
}

}  // namespace

bool leaves(const std::vector<Node>& arm, const std::vector<Node>& body) {
  return std::ranges::any_of(arm, [&](const Node& node) {
    if (node.kind != Node::Kind::Jump) return node.is(Signal::Stop);
    return !any_node(body, [&](const Node& label) {
      return label.kind == Node::Kind::Label && label.detail == node.detail;
    });
  });
}

std::map<Register, bool> find_staying_values(const Skeleton& skeleton) {
  std::map<Register, bool> staying;
  find_exits(skeleton.nodes, {}, staying);
  for (std::size_t known = 0; known != staying.size();) {
    known = staying.size();
    for_each_step(skeleton.nodes, [&](const Step& step) {
      const auto wanted = staying.find(step.result);
      const bool tests_truth = (step.op == Op::Equal || step.op == Op::NotEqual) &&
                               !step.type.is_floating() && skeleton.constants[step.b] == 0;
      if (wanted != staying.end() && (step.op == Op::Move || tests_truth))
        staying.try_emplace(step.a, wanted->second != (step.op == Op::Equal));
    });
  }
  return staying;
}

}  // namespace loopcast::skeleton
