// Describes a compiled skeleton to the node.
#pragma once

#include <optional>
#include <vector>

#include "sim/node/source.hpp"
#include "sim/read/program/process.hpp"
#include "workloads/gcc/loop_cost.hpp"

namespace loopcast::reading {

/// `NodeRun` makes one after the code and before the node, which it must outlive. The constructor
/// describes every site, but a site's cost is worked out when the node first asks for it, and then
/// kept. A place is an index into `Code::signals`.
class Description final : public node::Source {
 public:
  Description(Process& process, std::vector<Scope> marked);

  node::Thread& add_thread() override;
  const cost::LoopCost& cost(int site, const Machine& machine) override;
  Location locate(int place) const override;
  node::SiteTally tally(int site, const Statistics& stats) override;
  std::vector<node::SourceLoop> loops() const override;
  std::map<std::string, std::uint64_t> array_bytes() const override;

 private:
  /// Tells the site's slots what the compiler makes of the elements that its loop keeps writing.
  void describe_writes_in_place(const gcc::Loop& site);
  gcc::LoopBody body_of(const gcc::Loop& site) const {
    return gcc::compile_body(site, process_.code.sites, process_.skeleton, compiler_);
  }

  Process& process_;
  cost::Compiler compiler_;
  std::vector<gcc::OuterVector> outer_vectors_;
  std::vector<std::optional<cost::LoopCost>> costs_;  ///< By site.
};

}  // namespace loopcast::reading
