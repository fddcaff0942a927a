#include "models/cache/shared_path.hpp"

namespace loopcast::cost {

SharedPath::SharedPath(const std::vector<std::vector<Cache*>>& paths, int first_level,
                       const std::optional<Blocks>& units, Homes& homes)
    : paths_(paths), first_level_(first_level), homes_(homes) {
  if (units) directory_.emplace(paths, *units);
}

void SharedPath::select(int core, const Tally& tally) {
  if (directory_) directory_->tidy();
  core_ = core;
  tally_ = tally;
  caches_ = std::span(paths_[core]).subspan(first_level_);
}

void SharedPath::new_phase() {
  if (directory_) directory_->new_phase();
}

void SharedPath::take(std::span<Request> requests) {
  if (directory_) requests = directory_->take(requests, core_, tally_);
  for (std::size_t level = 0; level < caches_.size() && !requests.empty(); ++level)
    requests = caches_[level]->take(requests, requests_[level % 2], tally_);
  homes_.serve(requests, core_, tally_);
  if (directory_) directory_->tidy();
}

void SharedPath::take(std::span<const Run> runs) {
  std::size_t passes = 0;
  const auto pass = [&](auto&& through) {
    RunList& out = runs_[passes++ % 2];
    out.clear();
    through(out);
    runs = out.all();
  };
  if (directory_) pass([&](RunList& out) { directory_->take(runs, out, core_, tally_); });
  for (Cache* const cache : caches_) pass([&](RunList& out) { cache->take(runs, out, tally_); });
  homes_.serve(runs, core_, tally_);
  if (directory_) directory_->tidy();
}

}  // namespace loopcast::cost
