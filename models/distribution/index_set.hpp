// Sets of array indices, in the three forms that an inspector may keep them in.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace loopcast::distribution {

using Index = std::int64_t;

enum class Form {
  Interval,    ///< One entry for each contiguous piece.
  Enumerated,  ///< One entry for each index.
  Cyclic,      ///< One entry for each row of equal pieces at even distances.
};

/// The indices from `first` up to, but without, `end`.
struct Piece {
  Index first = 0, end = 0;

  Index size() const { return end - first; }
  bool operator==(const Piece&) const = default;
};

class IndexSet {
 public:
  explicit IndexSet(Form form = Form::Interval) : form_(form) {}
  /// The pieces may come in any order, and overlap.
  static IndexSet of(std::vector<Piece> pieces, Form form = Form::Interval);

  /// `piece` must not start before any that was added earlier.
  void append(Piece piece);

  Form form() const { return form_; }
  Index size() const { return size_; }
  bool empty() const { return size_ == 0; }
  /// What an operation on the set has to look at.
  Index entries() const;
  bool contains(Index index) const;
  /// By rising index. No two touch.
  std::vector<Piece> pieces() const;
  IndexSet as(Form form) const { return of(pieces(), form); }

  /// Copies the set's elements of `array` into `buffer`, one after another.
  void pack(const void* array, void* buffer, std::size_t element_bytes) const;
  void unpack(const void* buffer, void* array, std::size_t element_bytes) const;

  /// The entries as words, for a message. `decode` moves `words` past them.
  void encode(std::vector<Index>& words) const;
  static IndexSet decode(const Index*& words);
  /// How many words `encode` adds.
  Index encoded_size() const;

 private:
  /// `count` pieces like the first, each `stride` after the last.
  struct Run {
    Piece piece;
    Index stride = 0, count = 1;
  };

  void close(Piece piece);
  template <class Visit>
  void for_each_piece(const Visit& visit) const;

  Form form_;
  Index size_ = 0;
  std::vector<Index> indices_;  ///< Enumerated.
  std::vector<Run> runs_;       ///< Otherwise: all but the last piece, which may still grow.
  Piece last_;
};

// The result has the form of the left operand.
IndexSet operator|(const IndexSet& a, const IndexSet& b);
IndexSet operator&(const IndexSet& a, const IndexSet& b);
IndexSet operator-(const IndexSet& a, const IndexSet& b);

/// Rounds towards minus infinity; `b` is positive.
inline Index floor_divide(Index a, Index b) { return a / b - (a % b < 0 ? 1 : 0); }
inline Index ceil_divide(Index a, Index b) { return -floor_divide(-a, b); }

}  // namespace loopcast::distribution
