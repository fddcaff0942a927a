// Searches and reorders a whole set at once with AVX2. Only this file is built with it.
#include "models/cache/set_pass.hpp"
#include "models/cache/stage.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace loopcast::cost {

#ifdef __AVX2__
namespace {

/// Row n brings entry n to the front. The last two mark the front entry as clean and dirty.
alignas(32) constexpr std::uint32_t lanes[10][8] = {  // NOLINT(*-avoid-c-arrays): shares no code.
    {0, 1, 2, 3, 4, 5, 6, 7}, {1, 0, 2, 3, 4, 5, 6, 7}, {2, 0, 1, 3, 4, 5, 6, 7},
    {3, 0, 1, 2, 4, 5, 6, 7}, {4, 0, 1, 2, 3, 5, 6, 7}, {5, 0, 1, 2, 3, 4, 6, 7},
    {6, 0, 1, 2, 3, 4, 5, 7}, {7, 0, 1, 2, 3, 4, 5, 6}, {0, 0, 0, 0, 0, 0, 0, 0},
    {1, 0, 0, 0, 0, 0, 0, 0}};

template <int set_pitch>
struct VectorSets {
  using Entry = std::uint32_t;

  static int pitch(const Stage& /*stage*/) { return set_pitch; }

  static __m256i load(const Entry* from) {
    return _mm256_load_si256(reinterpret_cast<const __m256i*>(from));
  }

  static void store(Entry* to, __m256i entries) {
    _mm256_store_si256(reinterpret_cast<__m256i*>(to), entries);
  }

  static __m256i all(std::uint32_t value) { return _mm256_set1_epi32(static_cast<int>(value)); }

  /// Set in each lane whose entry, counted from `first`, lies before `limit`.
  static __m256i before(unsigned limit, int first) {
    return _mm256_cmpgt_epi32(
        all(limit), _mm256_setr_epi32(first, first + 1, first + 2, first + 3, first + 4, first + 5,
                                      first + 6, first + 7));
  }

  static unsigned find(const Entry* set, Entry key, unsigned ways) {
    unsigned found = 1U << ways;
    for (int half = 0; half < set_pitch; half += 8) found |= matches(load(set + half), key) << half;
    return _tzcnt_u32(found);
  }

  static void put_first(Entry* set, unsigned position, Entry entry) {
    __m256i carried = all(entry);
    for (int half = 0; half < set_pitch; half += 8) {
      const __m256i old = load(set + half);
      const __m256i rotated =
          _mm256_permutevar8x32_epi32(old, _mm256_setr_epi32(7, 0, 1, 2, 3, 4, 5, 6));
      store(set + half, _mm256_blendv_epi8(old, _mm256_blend_epi32(rotated, carried, 1),
                                           before(position + 1, half)));
      carried = rotated;
    }
  }

  static __m256i forward(__m256i half, unsigned position) {
    return _mm256_permutevar8x32_epi32(half, load(lanes[position]));
  }

  static __m256i written(__m256i entries, unsigned write) {
    return _mm256_or_si256(entries, load(lanes[8 + write]));
  }

  static unsigned matches(__m256i half, Entry key) {
    const __m256i equal = _mm256_cmpeq_epi32(_mm256_and_si256(half, all(~1U)), all(key));
    return static_cast<unsigned>(_mm256_movemask_ps(_mm256_castsi256_ps(equal)));
  }

  static bool promote(Entry* set, Entry key, unsigned write, unsigned /*ways*/) {
    if (const unsigned found = matches(load(set), key); found != 0) {
      store(set, written(forward(load(set), _tzcnt_u32(found)), write));
      return true;
    }
    const unsigned found = set_pitch == 8 ? 0 : matches(load(set + 8), key);
    if (found == 0) return false;
    const __m256i first = forward(load(set), 7);
    const __m256i second = forward(load(set + 8), _tzcnt_u32(found));
    store(set, written(_mm256_blend_epi32(first, second, 1), write));
    store(set + 8, _mm256_blend_epi32(second, first, 1));
    return true;
  }

  static void replace(Entry* set, Entry key, unsigned write, unsigned ways) {
    const __m256i first = forward(load(set), set_pitch == 8 ? ways - 1 : 7);
    store(set, written(_mm256_blend_epi32(first, all(key), 1), write));
    if (set_pitch > 8)
      store(set + 8, _mm256_blend_epi32(forward(load(set + 8), ways - 9), first, 1));
  }

  /// The entries past `ways` are empty, so they may move up too.
  static void remove(Entry* set, unsigned position, unsigned /*ways*/) {
    __m256i carried = all(empty_entry<Entry>);
    for (int half = set_pitch - 8; half >= 0; half -= 8) {
      const __m256i old = load(set + half);
      const __m256i rotated =
          _mm256_permutevar8x32_epi32(old, _mm256_setr_epi32(1, 2, 3, 4, 5, 6, 7, 0));
      store(set + half, _mm256_blendv_epi8(_mm256_blend_epi32(rotated, carried, 0x80), old,
                                           before(position, half)));
      carried = rotated;
    }
  }
};

/// Keeps a set in registers.
template <int set_pitch>
class OpenSet {
 public:
  OpenSet(std::uint32_t* entries, unsigned ways)
      : entries_(entries),
        absent_(1U << ways),
        newer_(Sets::load(entries)),
        older_(set_pitch > 8 ? Sets::load(entries + 8) : newer_) {}

  unsigned find(std::uint32_t key) const {
    return _tzcnt_u32(absent_ | Sets::matches(newer_, key) |
                      (set_pitch > 8 ? Sets::matches(older_, key) << 8 : 0));
  }

  std::uint32_t promote(unsigned depth) {
    if (set_pitch == 8 || depth < 8) {
      newer_ = Sets::forward(newer_, depth);
    } else {
      const __m256i first = Sets::forward(newer_, 7);
      const __m256i second = Sets::forward(older_, depth - 8);
      newer_ = _mm256_blend_epi32(first, second, 1);
      older_ = _mm256_blend_epi32(second, first, 1);
    }
    return static_cast<std::uint32_t>(_mm256_cvtsi256_si32(newer_));
  }

  void set_newest(std::uint32_t entry) { newer_ = _mm256_blend_epi32(newer_, Sets::all(entry), 1); }

  bool close() {
    __m256i changes = _mm256_xor_si256(newer_, Sets::load(entries_));
    Sets::store(entries_, newer_);
    if (set_pitch > 8) {
      changes = _mm256_or_si256(changes, _mm256_xor_si256(older_, Sets::load(entries_ + 8)));
      Sets::store(entries_ + 8, older_);
    }
    return _mm256_testz_si256(changes, changes) == 0;
  }

 private:
  using Sets = VectorSets<set_pitch>;

  std::uint32_t* entries_;
  unsigned absent_;
  __m256i newer_, older_;
};

}  // namespace

PassFunction vector_pass(const Stage& stage) {
  return stage.pitch == 8 ? take_pass<OpenSet<8>> : take_pass<OpenSet<16>>;
}

StageFunction vector_stage(const Stage& stage) {
  return stage.pitch == 8 ? StageLoops<VectorSets<8>>::choose(stage)
                          : StageLoops<VectorSets<16>>::choose(stage);
}
#else
PassFunction vector_pass(const Stage& /*stage*/) { return nullptr; }
StageFunction vector_stage(const Stage& /*stage*/) { return nullptr; }
#endif

}  // namespace loopcast::cost
