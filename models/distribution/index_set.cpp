#include "models/distribution/index_set.hpp"

#include <algorithm>
#include <cstring>
#include <iterator>

namespace loopcast::distribution {
namespace {

bool starts_before(const Piece& a, const Piece& b) { return a.first < b.first; }

}  // namespace

IndexSet IndexSet::of(std::vector<Piece> pieces, Form form) {
  if (!std::is_sorted(pieces.begin(), pieces.end(), starts_before)) {
    std::sort(pieces.begin(), pieces.end(), starts_before);
  }
  IndexSet set(form);
  for (const Piece& piece : pieces) set.append(piece);
  return set;
}

void IndexSet::append(Piece piece) {
  if (size_ > 0) piece.first = std::max(piece.first, last_.end);
  if (piece.size() <= 0) return;
  if (form_ == Form::Enumerated) {
    for (Index index = piece.first; index < piece.end; ++index) indices_.push_back(index);
    last_ = piece;
  } else if (size_ > 0 && piece.first == last_.end) {
    last_.end = piece.end;
  } else {
    if (size_ > 0) close(last_);
    last_ = piece;
  }
  size_ += piece.size();
}

void IndexSet::close(Piece piece) {
  if (form_ == Form::Cyclic && !runs_.empty() && runs_.back().piece.size() == piece.size()) {
    Run& run = runs_.back();
    if (run.count == 1) run.stride = piece.first - run.piece.first;
    if (piece.first == run.piece.first + run.count * run.stride) {
      ++run.count;
      return;
    }
  }
  runs_.push_back({piece});
}

template <class Visit>
void IndexSet::for_each_piece(const Visit& visit) const {
  for (const Index index : indices_) visit(Piece{index, index + 1});
  for (const Run& run : runs_) {
    for (Index at = 0; at < run.count; ++at) {
      visit(Piece{run.piece.first + at * run.stride, run.piece.end + at * run.stride});
    }
  }
  if (size_ > 0 && form_ != Form::Enumerated) visit(last_);
}

Index IndexSet::entries() const {
  if (form_ == Form::Enumerated || size_ == 0) return size_;
  if (runs_.empty()) return 1;
  IndexSet tail(form_);
  tail.runs_ = {runs_.back()};
  tail.close(last_);
  return std::ssize(runs_) - 1 + std::ssize(tail.runs_);
}

bool IndexSet::contains(Index index) const {
  if (form_ == Form::Enumerated) return std::binary_search(indices_.begin(), indices_.end(), index);
  if (index >= last_.first && index < last_.end) return true;
  const auto after = std::partition_point(runs_.begin(), runs_.end(),
                                          [&](const Run& run) { return run.piece.first <= index; });
  if (after == runs_.begin()) return false;
  const Run& run = *std::prev(after);
  const Index at = run.count == 1 ? 0 : (index - run.piece.first) / run.stride;
  return at < run.count && index < run.piece.end + at * run.stride;
}

std::vector<Piece> IndexSet::pieces() const {
  std::vector<Piece> all;
  for_each_piece([&](Piece piece) {
    if (all.empty() || all.back().end != piece.first) all.push_back(piece);
    all.back().end = piece.end;
  });
  return all;
}

void IndexSet::pack(const void* array, void* buffer, std::size_t element_bytes) const {
  auto* to = static_cast<char*>(buffer);
  for_each_piece([&](Piece piece) {
    const std::size_t bytes = piece.size() * element_bytes;
    std::memcpy(to, static_cast<const char*>(array) + piece.first * element_bytes, bytes);
    to += bytes;
  });
}

void IndexSet::unpack(const void* buffer, void* array, std::size_t element_bytes) const {
  const auto* from = static_cast<const char*>(buffer);
  for_each_piece([&](Piece piece) {
    const std::size_t bytes = piece.size() * element_bytes;
    std::memcpy(static_cast<char*>(array) + piece.first * element_bytes, from, bytes);
    from += bytes;
  });
}

Index IndexSet::encoded_size() const {
  return 2 + entries() * (form_ == Form::Enumerated ? 1 : form_ == Form::Interval ? 2 : 4);
}

void IndexSet::encode(std::vector<Index>& words) const {
  words.insert(words.end(), {static_cast<Index>(form_), entries()});
  words.insert(words.end(), indices_.begin(), indices_.end());
  if (form_ == Form::Enumerated || size_ == 0) return;
  IndexSet closed = *this;
  closed.close(last_);
  for (const Run& run : closed.runs_) {
    words.insert(words.end(), {run.piece.first, run.piece.end});
    if (form_ == Form::Cyclic) words.insert(words.end(), {run.stride, run.count});
  }
}

IndexSet IndexSet::decode(const Index*& words) {
  IndexSet set(static_cast<Form>(*words++));
  for (Index left = *words++; left > 0; --left) {
    Run run;
    run.piece.first = *words++;
    run.piece.end = set.form_ == Form::Enumerated ? run.piece.first + 1 : *words++;
    if (set.form_ == Form::Cyclic) {
      run.stride = *words++;
      run.count = *words++;
    }
    for (Index at = 0; at < run.count; ++at) {
      set.append({run.piece.first + at * run.stride, run.piece.end + at * run.stride});
    }
  }
  return set;
}

IndexSet operator|(const IndexSet& a, const IndexSet& b) {
  const std::vector<Piece> left = a.pieces();
  const std::vector<Piece> right = b.pieces();
  std::vector<Piece> both;
  std::merge(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(both),
             starts_before);
  return IndexSet::of(std::move(both), a.form());
}

IndexSet operator&(const IndexSet& a, const IndexSet& b) {
  const std::vector<Piece> left = a.pieces();
  const std::vector<Piece> right = b.pieces();
  IndexSet common(a.form());
  for (auto x = left.begin(), y = right.begin(); x != left.end() && y != right.end();) {
    common.append({std::max(x->first, y->first), std::min(x->end, y->end)});
    ++(x->end < y->end ? x : y);
  }
  return common;
}

IndexSet operator-(const IndexSet& a, const IndexSet& b) {
  const std::vector<Piece> holes = b.pieces();
  auto hole = holes.begin();
  IndexSet rest(a.form());
  for (Piece piece : a.pieces()) {
    for (; hole != holes.end() && hole->first < piece.end; ++hole) {
      rest.append({piece.first, hole->first});
      piece.first = std::max(piece.first, hole->end);
      if (hole->end > piece.end) break;
    }
    rest.append(piece);
  }
  return rest;
}

}  // namespace loopcast::distribution
