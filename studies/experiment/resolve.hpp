// From a point's settings to the machine and program that they describe.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "studies/experiment/experiment.hpp"
#include "workloads/point.hpp"

namespace loopcast {

/// Turns a `PointSpec`, which is only settings as the user wrote them, into a `Point` that a
/// backend can run. A command usually makes one, and lends it to its sweeps and studies through
/// `RunOptions`.
///
/// Its functions may be called in any order. It keeps what it has loaded, so that points which
/// share a machine or a program read it once, and forked points inherit it. It does not notice if a
/// file changes afterwards. A `Point` is the caller's own, whereas the references that it returns
/// point into its caches.
class Resolver {
 public:
  /// Throws Error for anything wrong with the settings, the machine or the program.
  Point resolve(const PointSpec& spec);
  /// The point's machine file, overridden and checked. The point needs no workload.
  const Document& machine_file(const PointSpec& spec) { return machine(spec).document; }
  /// The point's workload, before any transformation.
  const Workload& workload(const PointSpec& spec);
  /// An experiment file that runs this one point again, with nothing left to a catalog.
  Document describe(const PointSpec& spec);
  /// Whether resolving `spec` would parse a program that there is no more room to keep.
  bool is_costly(const PointSpec& spec) const;
  /// Changes if anything does that the point's result depends on: a setting, the machine, the
  /// program, its headers, its data, or loopcast itself. The limits are not among these.
  std::string digest(const PointSpec& spec);

 private:
  struct LoadedMachine {
    Document document;
    Machine machine;
    std::string digest;
  };

  const LoadedMachine& machine(const PointSpec& spec);
  std::vector<std::string> reading_flags(const PointSpec& spec);
  Point transformed(const PointSpec& spec);
  Point built(const PointSpec& spec);
  std::string workload_digest(const Workload& workload);
  std::string named_files_digest(const Document& node);

  std::map<std::string, LoadedMachine> machines_;
  std::map<std::string, Workload> workloads_;
  std::map<std::string, Point> transformed_;
  std::map<std::string, std::shared_ptr<const build::Build>> builds_;
  std::map<const Workload*, std::string> workload_digests_;
  std::map<std::string, std::string> file_digests_;
};

/// The value of the point's setting `method`.
Method method_of(const PointSpec& spec);

/// An experiment file with the same points, in which machines and workloads are written out.
Document describe(const Experiment& experiment);

}  // namespace loopcast
