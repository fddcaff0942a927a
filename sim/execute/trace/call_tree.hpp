// The frames that an executed program counts in, and the sites that the node knows them as.
#pragma once

#include <deque>
#include <functional>
#include <utility>

#include "sim/execute/trace/arrays.hpp"
#include "sim/execute/trace/functions.hpp"
#include "sim/execute/trace/periods.hpp"
#include "sim/node/node.hpp"
#include "workloads/probes/protocol.hpp"

namespace loopcast::executing {

/// The words of a call in its frame: see `probes::LinkWord`.
using Link = std::uint64_t*;

/// What the tracer remembers of one reference in one frame.
struct ReferenceState {
  int array = -1;
  /// For that array, by the `References::Way` in which it moves.
  std::array<int, 6> slots{-1, -1, -1, -1, -1, -1};
};

/// Where a reference has got to on one core, whose prefetcher sees no other's accesses.
struct Trail {
  std::uint64_t last = 0;  ///< Address.
  std::uint64_t step = 0;  ///< That led there.

  /// Returns whether this step is the same as the last.
  bool move_to(std::uint64_t address) {
    const std::uint64_t next = address - std::exchange(last, address);
    return std::exchange(step, next) == next;
  }
};

/// A function, as reached by one chain of calls. Recursion comes back to the frame that it has.
struct Frame {
  Function* function = nullptr;
  std::uint64_t* words = nullptr;
  Link entered_by = nullptr;  ///< The first time.
  int parent_site = 0;
  bool timed = false;
  std::vector<Frame*> callers;  ///< Those that it may return to without the runtime's knowing.
  std::vector<int> sites;       ///< By the function's; -1 until it has run.
  std::map<int, int> directive_sites;  ///< By loop.
  std::vector<ReferenceState> references, earlier_references;
  std::vector<Recurrence> recurrences;     ///< By probe.
  std::vector<std::vector<Trail>> trails;  ///< By core, once it has traced any, and by reference.
  std::uint64_t turn = 0;                  ///< The last in which a thread went on in it.
};

/// Describes an executed program to the node. It has a `Frame` of counters for each function and
/// each chain of calls that reaches it. The `Scheduler` owns it. It starts nearly empty and grows
/// as the program runs, and frames never move or go away, so pointers to them stay valid.
///
/// All threads count in the same frames, since only one runs at a time. During a turn, `enter` and
/// `reopen` mark frames as *open*. At the end of the turn, `collect` searches only the open frames
/// for counts, and closes them. A site is made when it first has a count, and `on_growth` then lets
/// the node enlarge its tables.
class CallTree final : public node::Source {
 public:
  CallTree(const Point& point, std::function<node::Thread&()> make_thread);

  /// Is told whenever the tables have grown.
  std::function<void()> on_growth;
  node::Activity activity;
  Functions functions;
  Arrays array_map;
  std::vector<std::uint64_t> slot_accesses;  ///< Those that were traced.

  /// The link through which `main` and constructors are called.
  Link first_link() const { return frames_.front().words + probes::FrameWords; }
  /// A thread enters a function through this link: `from_runtime`, or by a call of the program's.
  Frame& enter(Link link, std::uint64_t key, bool from_runtime);
  /// A thread goes on in this frame, and may return to its callers.
  void reopen(Frame& frame);
  /// Marks the sites that have counts as touched, and closes all frames. `visit` sees each first.
  void collect(const std::function<void(Frame&)>& visit);

  Frame& frame_at(const std::uint64_t* words) { return frames_[words[probes::FrameNumber]]; }
  Frame& frame_of(const std::uint64_t* link) { return frames_[link[probes::LinkName] >> 32]; }
  const probes::Call& call_of(const std::uint64_t* link) const;
  /// The site that pays for what the runtime does in this call, and its place.
  node::Call call(Link link);
  /// The place of the call, or of the nearest before it that is in the user's own code.
  Location caller_of(const std::uint64_t* link, bool past_allocators = false) const;
  int site_of(Frame& frame, int own) {
    return frame.sites[own] >= 0 ? frame.sites[own] : add_site(frame, own);
  }
  int slot_for(int site, int array, cost::Pattern pattern, bool in_place, std::int64_t pile_bytes);
  /// Null for a site that stands for a directive, or for the start of the program.
  const probes::SiteDescription* described(int site) const;
  /// Of a site that is `described`.
  Location place_of(int site) const {
    return origins_[site].frame->function->locate(described(site)->place);
  }
  /// A team has shared out so many iterations of the site's loop.
  void note_shared(int site, std::uint64_t iterations);

  node::Thread& add_thread() override { return make_thread_(); }
  const cost::LoopCost& cost(int site, const Machine& machine) override;
  Location locate(int place) const override;
  node::SiteTally tally(int site, const node::Statistics& stats) override;
  std::vector<node::SourceLoop> loops() const override;
  std::map<std::string, std::uint64_t> array_bytes() const override { return array_map.bytes(); }

 private:
  struct Origin {
    Frame* frame = nullptr;
    int own = -1;  ///< Among its function's sites.
    std::uint64_t shared_executions = 0, shared_iterations = 0;
  };

  Frame& add_frame(Function& function, Link link, bool timed);
  Frame& child_of(Link link, Function& function);
  void open(Frame& frame);
  int add_site(Frame& frame, int own);
  int add_site(Frame& frame, int own, node::Site site, const probes::Place& place);
  int scope_of(Scope scope);
  bool stands_for_its_loop(int site, const node::Statistics& stats) const;

  const Point& point_;
  const build::Build& build_;
  std::function<node::Thread&()> make_thread_;
  Function start_;  ///< It stands for whatever calls `main`.
  std::deque<Frame> frames_;
  std::vector<Frame*> open_;
  std::uint64_t turn_ = 1;
  std::map<std::pair<const std::uint64_t*, std::uint64_t>, Frame*> children_;  ///< By link and key.
  std::map<std::pair<std::uint64_t, bool>, Frame*> shared_frames_;  ///< By key, and whether timed.
  std::vector<Origin> origins_;                                     ///< By site.
  std::map<std::tuple<int, int, cost::Pattern, std::int64_t>, int> slot_numbers_;
  std::map<std::tuple<Scope::Kind, std::string, std::string>, int> scope_numbers_;
};

}  // namespace loopcast::executing
