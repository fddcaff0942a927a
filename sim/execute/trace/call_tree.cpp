// The frames. Their sites are in sites.cpp.
#include "sim/execute/trace/call_tree.hpp"

#include <algorithm>

#include "sim/execute/process/arena.hpp"

namespace loopcast::executing {
namespace {

constexpr std::size_t most_words = 1 << 24;
/// Past any of these, a function gets one more frame for all the chains of calls that are still
/// new.
constexpr std::size_t most_own_words = 1 << 21, most_own_frames = 20'000;
constexpr std::size_t most_own_sites = cost::most_slots / 4;

}  // namespace

CallTree::CallTree(const Point& point, std::function<node::Thread&()> make_thread)
    : functions(*point.build),
      array_map(arrays, point.build->linked.symbols),
      point_(point),
      build_(*point.build),
      make_thread_(std::move(make_thread)) {
  static const probes::Unit nowhere{.texts = {""}};
  sites_have_scopes = true;
  // The program and the caches point into these.
  activity.counters.reserve(most_words);
  activity.slots.reserve(static_cast<std::size_t>(cost::most_slots) *
                         node::slot_width(point.machine));
  start_.unit = &nowhere;
  start_.words = int{probes::FrameWords} + probes::LinkWords;
  start_.calls.push_back({.word = probes::FrameWords});
  Frame& first = add_frame(start_, nullptr, point.workload.executed->entry.empty());
  first.sites = {add_site(first, -1, {}, {})};
}

Frame& CallTree::add_frame(Function& function, Link link, bool timed) {
  std::vector<std::uint64_t>& words = activity.counters;
  if (words.size() + function.words > most_words) {
    throw Error(caller_of(link), "the program has more code than loopcast can count in",
                "predict a smaller part of it");
  }
  words.resize(words.size() + function.words);
  counters = static_cast<int>(words.size());
  const std::uint64_t number = frames_.size();
  Frame& frame = frames_.emplace_back(
      Frame{.function = &function,
            .words = words.data() + words.size() - function.words,
            .entered_by = link,
            .parent_site = link != nullptr ? call(link).site : -1,
            .timed = timed,
            .sites = std::vector(function.sites.size(), -1),
            .references = std::vector<ReferenceState>(function.references.size()),
            .earlier_references = std::vector<ReferenceState>(function.references.size()),
            .recurrences = std::vector<Recurrence>(function.probes.size())});
  frame.words[probes::FrameNumber] = number;
  for (std::uint64_t index = 0; const probes::Call& made : function.calls) {
    frame.words[made.word + probes::LinkFrame] = address_of(words.data());  // It has no key.
    frame.words[made.word + probes::LinkName] = number << 32 | index++;
  }
  return frame;
}

Frame& CallTree::child_of(Link link, Function& function) {
  Frame& caller = frame_of(link);
  const bool timed = caller.timed || function.is_entry;
  for (Frame* outer = &caller; outer->entered_by != nullptr; outer = &frame_of(outer->entered_by)) {
    if (outer->function == &function && outer->timed == timed) return *outer;
  }
  if (frames_.size() < most_own_frames && activity.counters.size() < most_own_words &&
      sites.size() < most_own_sites)
    return add_frame(function, link, timed);
  Frame*& shared = shared_frames_[{function.key, timed}];
  return *(shared = shared != nullptr ? shared : &add_frame(function, link, timed));
}

Frame& CallTree::enter(Link link, std::uint64_t key, bool from_runtime) {
  Frame* frame = &frame_at(pointer_to<std::uint64_t>(link[probes::LinkFrame]));
  if (frame->function->key != key) {
    Frame*& child = children_[{link, key}];
    if (child == nullptr) {
      child = &child_of(link, functions.at(key));
      if (!from_runtime && std::ranges::count(child->callers, &frame_of(link)) == 0)
        child->callers.push_back(&frame_of(link));
    }
    frame = child;
    link[probes::LinkFrame] = address_of(frame->words);
  }
  open(*frame);
  return *frame;
}

void CallTree::open(Frame& frame) {
  if (std::exchange(frame.words[probes::FrameKey], frame.function->key) != frame.function->key)
    open_.push_back(&frame);
}

void CallTree::reopen(Frame& frame) {
  if (std::exchange(frame.turn, turn_) == turn_) return;
  open(frame);
  for (Frame* caller : frame.callers) reopen(*caller);
}

void CallTree::collect(const std::function<void(Frame&)>& visit) {
  ++turn_;
  for (Frame* frame : open_) {
    frame->words[probes::FrameKey] = 0;
    visit(*frame);
    for (int own = 0; const probes::SiteDescription& site : frame->function->sites) {
      const std::span counts(frame->words + site.counters, site.parts.size() + 2);
      if (std::ranges::any_of(counts, std::identity())) activity.touch(site_of(*frame, own));
      ++own;
    }
  }
  open_.clear();
}

const probes::Call& CallTree::call_of(const std::uint64_t* link) const {
  return frames_[link[probes::LinkName] >> 32]
      .function->calls[static_cast<std::uint32_t>(link[probes::LinkName])];
}

Location CallTree::caller_of(const std::uint64_t* link, bool past_allocators) const {
  Location nearest;
  while (link != nullptr) {
    const Frame& frame = frames_[link[probes::LinkName] >> 32];
    const probes::Call& made = call_of(link);
    const Location own = frame.function->locate(past_allocators ? made.caller : made.place);
    if (own.line > 0 && !own.file.starts_with("/usr/include/")) return own;
    if (nearest.line == 0) nearest = frame.function->locate(made.place);
    link = frame.entered_by;
  }
  return nearest;
}

Location CallTree::locate(int place) const { return caller_of(&activity.counters[place]); }

}  // namespace loopcast::executing
