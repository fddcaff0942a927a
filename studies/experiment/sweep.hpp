// The points of one run of an experiment, from their checking to their results.
#pragma once

#include <map>
#include <optional>

#include "studies/experiment/dispatch.hpp"
#include "studies/experiment/journal.hpp"
#include "studies/experiment/resolve.hpp"
#include "studies/experiment/runner.hpp"
#include "studies/experiment/shard.hpp"

namespace loopcast {

/// What makes a sweep outlast a process, or reach past one host.
struct SweepOptions {
  std::string backend;  ///< Its name.
  std::optional<Shard> shard;
  Journal* journal = nullptr;  ///< Finished points are taken from it, and saved in it.
  Ranks* ranks = nullptr;
  /// Called between points, and at least once a second.
  std::function<void()> on_idle;
};

/// Runs the points of an experiment, each in a forked process. `loopcast run` makes one directly,
/// and other callers go through `run_points`.
///
/// The constructor checks the points, so that bad input is found before anything runs, and looks up
/// which of them the journal already has. A dry run stops there. Otherwise `run` is called once,
/// and saves each result in the journal as it arrives. `results` may be called at any time,
/// including from `on_idle` during the run. It reads the finished points back from the journal, and
/// returns copies that outlive the sweep.
class Sweep {
 public:
  /// Checks every point, those of other shards too. The arguments must outlive this.
  Sweep(const std::vector<PointSpec>& specs, const Backend& backend, const RunOptions& options,
        const SweepOptions& sweep);

  /// Identifies the sweep. It is the same wherever the same loopcast is given the same points, with
  /// the same inputs.
  const std::string& id() const { return id_; }
  /// The indices of this shard's points.
  const std::vector<std::size_t>& chosen() const { return chosen_; }
  std::size_t finished() const { return finished_; }

  /// Runs the points that are not finished. On another rank than 0, runs those that rank 0 sends.
  void run();
  /// The results of the finished points, in the order of the experiment.
  std::vector<PointResult> results();

 private:
  struct PointRecord {
    std::string digest;  ///< Empty if the point's program was not read here.
    std::optional<Journal::Place> result;
    std::string failure;
    bool is_executed = false;
  };

  void check(std::size_t index);
  std::optional<Journal::Place> saved_result(const std::string& key, const PointSpec& spec);
  std::string key_of(const std::string& digest) const;
  std::string limited_key(std::size_t index) const;
  Limits limits_of(std::size_t index) const;
  std::string run_point(std::size_t index);
  std::string run_together(const std::vector<std::size_t>& indices);
  /// Returns the points that it leaves still to be run.
  std::vector<std::size_t> finish(const ForkPool::Finished& job);
  void save(std::size_t index, std::string_view report);
  bool is_wanted(std::size_t index) const;

  const std::vector<PointSpec>& specs_;
  const Backend& backend_;
  const RunOptions& options_;
  const SweepOptions& sweep_;
  Resolver own_resolver_;
  Resolver& resolver_;
  Journal own_journal_;
  Journal& journal_;
  bool keyed_;
  bool reuses_;
  std::string id_;
  std::vector<PointRecord> records_;
  std::vector<std::size_t> chosen_;
  /// The jobs after those of single points.
  std::vector<std::vector<std::size_t>> shared_runs_;
  std::size_t finished_ = 0;
};

}  // namespace loopcast
