// Sorted runs in one scratch file, merged through a heap.
#include "views/trace/spool.hpp"

#include <algorithm>
#include <cassert>
#include <tuple>

namespace loopcast::trace {

Spool::Spool(const std::string& trace_path, Order order, SpoolLimits limits)
    : order_(order), limits_(limits), file_(trace_path) {}

bool Spool::before(const Record& a, const Record& b) const {
  if (order_ == Order::ByTime) {
    return std::tie(a.time_ns, a.thread, a.sequence) < std::tie(b.time_ns, b.thread, b.sequence);
  }
  return std::tie(a.thread, a.time_ns, a.sequence) < std::tie(b.thread, b.time_ns, b.sequence);
}

void Spool::add(Record record) {
  assert(!is_drained_);
  record.sequence = added_++;
  held_.push_back(record);
  if (held_.size() >= limits_.records) spill();
}

void Spool::write_held() {
  file_.append(held_.data(), held_.size() * sizeof(Record));
  held_.clear();
}

void Spool::spill() {
  if (held_.empty()) return;
  std::sort(held_.begin(), held_.end(),
            [this](const Record& a, const Record& b) { return before(a, b); });
  runs_.push_back({records_on_disk(), records_on_disk() + held_.size()});
  write_held();
}

void Spool::merge(std::span<const Run> runs, const std::function<void(const Record&)>& take) const {
  struct Cursor {
    Run unread;
    std::vector<Record> block;
    std::size_t next = 0;
  };
  const std::uint64_t block_records = std::max<std::size_t>(1, limits_.records / limits_.fan_in);
  const auto refill = [&](Cursor& cursor) {
    cursor.block.resize(std::min(block_records, cursor.unread.end - cursor.unread.first));
    file_.read(cursor.unread.first * sizeof(Record), cursor.block.data(),
               cursor.block.size() * sizeof(Record));
    cursor.unread.first += cursor.block.size();
    cursor.next = 0;
  };
  const auto later = [this](const Cursor* a, const Cursor* b) {
    return before(b->block[b->next], a->block[a->next]);
  };

  std::vector<Cursor> cursors(runs.size());
  std::vector<Cursor*> heap;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    cursors[i].unread = runs[i];
    refill(cursors[i]);
    heap.push_back(&cursors[i]);
  }
  std::make_heap(heap.begin(), heap.end(), later);
  while (!heap.empty()) {
    std::pop_heap(heap.begin(), heap.end(), later);
    Cursor& cursor = *heap.back();
    // Runs seldom overlap much, so stay with this one for as long as it leads.
    do {
      take(cursor.block[cursor.next++]);
      if (cursor.next == cursor.block.size()) refill(cursor);
    } while (!cursor.block.empty() && (heap.size() == 1 || later(heap.front(), &cursor)));
    if (cursor.block.empty()) {
      heap.pop_back();
    } else {
      std::push_heap(heap.begin(), heap.end(), later);
    }
  }
}

void Spool::drain(const std::function<void(const Record&)>& take) {
  assert(!is_drained_);
  is_drained_ = true;
  spill();
  std::size_t merged = 0;
  while (runs_.size() - merged > limits_.fan_in) {
    // Merge no more runs than it takes for the rest to fit in one pass.
    const std::size_t count = std::min(limits_.fan_in, runs_.size() - merged - limits_.fan_in + 1);
    const std::uint64_t first = records_on_disk();
    merge(std::span(runs_).subspan(merged, count), [this](const Record& record) {
      held_.push_back(record);
      if (held_.size() >= limits_.records) write_held();
    });
    write_held();
    runs_.push_back({first, records_on_disk()});
    merged += count;
  }
  merge(std::span(runs_).subspan(merged), take);
}

}  // namespace loopcast::trace
