#include "sim/execute/deferred_timeline.hpp"

#include "common/error.hpp"
#include "common/file_descriptor.hpp"

namespace loopcast::executing {
namespace {

Error no_room() {
  return {{},
          "the trace does not fit into a temporary file: " + last_system_error(),
          "free some space in /tmp, or trace a shorter run"};
}

}  // namespace

DeferredTimeline::DeferredTimeline(Timeline& inner)
    : inner_(inner), file_(std::tmpfile(), std::fclose) {
  if (!file_) throw no_room();
}

void DeferredTimeline::write(const Entry& entry, std::span<const std::uint64_t> misses) {
  if (std::fwrite(&entry, sizeof entry, 1, file_.get()) != 1 ||
      (!misses.empty() && std::fwrite(misses.data(), misses.size_bytes(), 1, file_.get()) != 1))
    throw no_room();
}

void DeferredTimeline::state(int thread, double begin_s, double end_s, ThreadState state,
                             std::span<const std::uint64_t> misses) {
  write({Entry::State, thread, static_cast<int>(state), static_cast<int>(misses.size()), begin_s,
         end_s},
        misses);
}

void DeferredTimeline::replay(const TimelineHeader& header, double end_s) {
  if (std::fseek(file_.get(), 0, SEEK_SET) != 0) throw no_room();
  inner_.begin(header);
  std::vector<std::uint64_t> misses;
  for (Entry entry; std::fread(&entry, sizeof entry, 1, file_.get()) == 1;) {
    misses.resize(entry.misses);
    if (std::fread(misses.data(), sizeof misses[0], misses.size(), file_.get()) != misses.size())
      throw no_room();
    if (entry.kind == Entry::State)
      inner_.state(entry.thread, entry.time_s, entry.end_s, static_cast<ThreadState>(entry.what),
                   misses);
    if (entry.kind == Entry::Enter) inner_.enter(entry.thread, entry.time_s, entry.what);
    if (entry.kind == Entry::Leave) inner_.leave(entry.thread, entry.time_s, entry.what);
    if (entry.kind == Entry::Message)
      inner_.message(entry.thread, entry.what, entry.time_s, entry.end_s, misses.front());
    if (entry.kind == Entry::Advance) inner_.advance(entry.time_s);
  }
  inner_.end(end_s);
}

}  // namespace loopcast::executing
