// How a cache takes runs, and moves its lines between bands and sets.
#include <algorithm>
#include <cstring>

#include "models/cache/cache.hpp"

namespace loopcast::cost {
namespace {

/// A run costs a band as much as so many lines cost the sets.
constexpr std::int32_t lines_per_run = 4;
/// Changing a band's form there and back costs as much as so many searches for each of its lines.
constexpr std::int32_t searches_per_line = 3;
/// Each line of a run makes at most a read, an eviction and a claim.
constexpr std::size_t most_runs_made = std::size_t{3} * 64;
/// Stands in a saved copy for the number of a band's items, if its sets follow instead.
constexpr std::uint64_t unlisted_mark = ~std::uint64_t{0};

/// Adds a line to one of the runs from `first` on, unless it would overtake an access at its place.
Run* merge(const Run& line, Run* first, Run* end) {
  for (Run* run = end; run != first && ((run - 1)->lines & line.lines) == 0;) {
    if ((--run)->request != line.request) continue;
    run->lines |= line.lines;
    return end;
  }
  *end = line;
  return end + 1;
}

}  // namespace

template <class Visit>
auto Cache::with_sets(std::size_t band, Visit&& visit) const {
  const std::size_t first = (band << blocks_.place_bits) * stage_.pitch;
  return wide_ ? visit(static_cast<std::uint64_t*>(stage_.entries) + first)
               : visit(static_cast<std::uint32_t*>(stage_.entries) + first);
}

inline std::size_t Cache::band_of(std::uint64_t block) const {
  if (stage_.frames.key != 0)
    block = stage_.frames.physical(block << blocks_.place_bits) >> blocks_.place_bits;
  return stage_.reciprocal == 0 ? block & ((stage_.sets >> blocks_.place_bits) - 1)
                                : block % forms_.size();
}

inline Band& Cache::band_in(Form& form) const {
  if (!form.band) [[unlikely]] {
    form.band = std::make_unique<Band>(stage_.ways, blocks_.all());
    form.band->set_bands(band_step());
  }
  return *form.band;
}

void Cache::list(std::size_t band, std::vector<Band::Item>& items) const {
  items.clear();
  if (forms_[band].band) forms_[band].band->list(items);
}

void Cache::unlist(std::size_t band) {
  Form& form = forms_[band];
  std::vector<Band::Item> items;
  list(band, items);
  with_sets(band, [&](auto* sets) { scatter(items, sets, stage_.pitch, blocks_.place_bits); });
  form.listed = false;
  form.credit = 0;
  --listed_;
}

void Cache::unlist_all() {
  for (std::size_t band = 0; band < forms_.size(); ++band) {
    if (forms_[band].listed) unlist(band);
  }
}

Run* Cache::take_in_sets(const Run& run, std::size_t band, Run* out) {
  std::array<Request, 64> requests;
  std::array<Request, most_runs_made + 1> onward;
  const Request* const end = blocks_.expand(run, requests.data());
  Run* const first = out;
  for (const Request request :
       std::span(onward.data(), function_(stage_, requests.data(), end, onward.data())))
    out = merge(blocks_.run_of(request), first, out);

  if (!stage_.lru) return out;
  Form& form = forms_[band];
  const std::int32_t price = searches_per_line * stage_.ways << blocks_.place_bits;
  form.credit = std::max(form.credit + static_cast<std::int32_t>(end - requests.data()) -
                             std::min(lines_per_run, blocks_.places() / 4),
                         -price);
  if (form.credit < price) return out;
  form.credit = 0;
  form.listed = with_sets(band, [&](const auto* sets) {
    return band_in(form).gather(sets, stage_.pitch, stage_.ways, blocks_.place_bits);
  });
  listed_ += form.listed ? 1 : 0;
  return out;
}

/// Every level writes back and allocates, so only the first sees writes. `plain` is for one that
/// is neither a victim cache nor above one.
template <bool plain>
void Cache::take_in_bands(std::span<const Run> runs, RunList& onward) {
  const Tally tally = stage_.tally;
  const int shift = address_shift + blocks_.shift();
  const bool victim = !plain && stage_.victim;
  for (const Run run : runs) {
    Run* out = onward.reserve(most_runs_made);
    const Request kind = run.request & kind_mask;
    if (kind == own_kind) {
      onward.push(run);
      continue;
    }
    const std::uint64_t block = run.request >> shift;
    const std::size_t index = band_of(block);
    Form& form = forms_[index];
    if (form.listed && !band_in(form).make_room()) [[unlikely]]
      unlist(index);
    if (!form.listed) [[unlikely]] {
      onward.commit(take_in_sets(run, index, out));
      continue;
    }
    Band& band = *form.band;
    std::uint64_t* const counters = tally.of(run.request) + stage_.first_field;
    if (kind == write_back_kind && !victim) {
      const Lines absent = run.lines & ~band.make_dirty(block, run.lines);
      if (absent == 0) continue;
      counters[WriteBacks] += count_of(absent);
      onward.push({run.request, absent});
      continue;
    }
    const Band::Found found = band.pull(block, run.lines);
    const Lines absent = run.lines ^ found.lines;
    Lines kept = run.lines;
    if (victim && kind < write_back_kind) {
      kept = stage_.hands_up ? found.dirty : found.lines;
      band.vacate(found.lines ^ kept);
      stage_.changes += count_of(found.lines ^ kept);
    }
    if (absent != 0) {
      const std::uint64_t count = count_of(absent);
      if (plain || kind < write_back_kind) {
        counters[Misses] += count;
        *out++ = {run.request & ~write_kind, absent};
      }
      if (plain || (absent & kept) != 0) {
        stage_.changes += count;
        band.evict(absent, [&](const Band::Item& old) {
          const Request cause = old.block << shift | (run.request & slot_mask);
          if (old.dirty != 0) {
            counters[WriteBacks] += count_of(old.dirty);
            *out++ = {cause | write_back_kind, old.dirty};
          }
          if (!plain && stage_.evicts_clean && old.lines != old.dirty)
            *out++ = {cause | evict_kind, old.lines ^ old.dirty};
        });
      }
    }
    const bool dirties = kind == write_kind || (!plain && kind == write_back_kind);
    if (plain || kept != 0) band.push({block, kept, dirties ? kept : found.dirty});
    if (stage_.reports_own && kind == write_kind && found.dirty != kept)
      *out++ = {(run.request & ~kind_mask) | own_kind, kept ^ found.dirty};
    onward.commit(out);
  }
}

/// The bands of many cores outgrow the host's own caches.
void Cache::prefetch(std::span<const Run> runs) const {
  const auto each_band = [&](auto&& visit) {
    for (const Run& run : runs) {
      const std::uint64_t block = blocks_.number_of(run.request);
      if (const auto& band = forms_[band_of(block)].band) visit(*band, block);
    }
  };
  const int hash_shift = std::countr_zero(band_step());
  each_band(
      [&](const Band& band, std::uint64_t block) { band.prefetch_index(block >> hash_shift); });
  each_band([](const Band& band, std::uint64_t block) { band.prefetch_items(block); });
}

void Cache::take(std::span<const Run> runs, RunList& out, const Tally& tally) {
  stage_.tally = tally;
  if (stage_.reports_own && forms_.size() > 1) prefetch(runs);
  stage_.victim || stage_.evicts_clean ? take_in_bands<false>(runs, out)
                                       : take_in_bands<true>(runs, out);
}

Lines Cache::snoop(const Blocks& units, std::uint64_t block, Lines lines, bool remove) {
  Lines acted = 0;
  if (!forms_.empty() && forms_[band_of(block)].listed) {  // Units are then the cache's blocks.
    Band* const band = forms_[band_of(block)].band.get();
    if (band == nullptr) return 0;
    acted = remove ? band->pull(block, lines).lines : band->make_clean(block, lines);
    if (acted == 0) return 0;
    if (remove) band->vacate(acted);
    stage_.changes += count_of(acted);
    return acted;
  }
  const int part_bits = units.line_shift - stage_.line_shift;
  for (; lines != 0; lines &= lines - 1) {
    const std::uint64_t unit = block << units.place_bits | std::countr_zero(lines);
    for (std::uint64_t line = unit << part_bits; line >> part_bits == unit; ++line)
      acted |= snoop_set(line, remove) ? lines & -lines : 0;
  }
  return acted;
}

void Cache::list_blocks(const Blocks& units, std::vector<std::uint64_t>& out) const {
  const std::uint64_t sets_in_band = forms_.empty() ? stage_.sets : blocks_.places();
  std::vector<Band::Item> items;
  for (std::size_t band = 0; band < stage_.sets / sets_in_band; ++band) {
    if (!forms_.empty() && forms_[band].listed) {
      list(band, items);
      for (const Band::Item& item : items) out.push_back(item.block);
      continue;
    }
    with_sets(band, [&]<class Entry>(const Entry* sets) {
      for (const Entry entry : std::span(sets, sets_in_band * stage_.pitch)) {
        if (entry != empty_entry<Entry>)
          out.push_back(entry >> (1 + units.shift() - stage_.line_shift - stage_.implied_bits));
      }
    });
  }
}

/// Each band gives a heading, and then its items or its sets. Without bands, all sets are one.
void Cache::save(std::vector<std::uint64_t>& out) const {
  std::size_t at = 0;
  const auto append = [&](std::uint64_t heading, const void* from, std::size_t bytes) {
    out.resize(std::max(out.size(), at + 2 + bytes / 8));
    out[at++] = heading;
    if (bytes > 0) std::memcpy(&out[at], from, bytes);
    at += (bytes + 7) / 8;
  };
  append(wide_ ? 1 : 0, nullptr, 0);
  if (forms_.empty()) return append(unlisted_mark, stage_.entries, bytes());
  std::vector<Band::Item> items;
  for (std::size_t band = 0; band < forms_.size(); ++band) {
    if (forms_[band].listed) {
      list(band, items);
      append(items.size(), items.data(), items.size() * sizeof(Band::Item));
    } else {
      with_sets(band, [&](const auto* sets) {
        append(unlisted_mark, sets, sizeof *sets * stage_.pitch << blocks_.place_bits);
      });
    }
  }
}

bool Cache::matches(std::span<const std::uint64_t> saved) const {
  if (saved.front() != (wide_ ? 1U : 0U)) return false;
  if (forms_.empty()) return std::memcmp(&saved[2], stage_.entries, bytes()) == 0;
  const std::uint64_t* next = &saved[1];
  std::vector<Band::Item> now, then;
  const auto same_band = [&]<class Entry>(std::size_t band, const Entry* sets) {
    const std::size_t count = static_cast<std::size_t>(stage_.pitch) << blocks_.place_bits;
    const bool was_listed = *next != unlisted_mark;
    const std::size_t size = was_listed ? *next * sizeof(Band::Item) : count * sizeof(Entry);
    const void* old = next + 1;
    then.resize(was_listed ? *next : 0);
    next += 1 + (size + 7) / 8;
    if (!then.empty()) std::memcpy(then.data(), old, size);
    if (forms_[band].listed) list(band, now);
    if (was_listed && forms_[band].listed && now == then) return true;
    std::vector<Entry> scratch(was_listed || forms_[band].listed ? 2 * count : 0);
    const auto as_sets = [&](const std::vector<Band::Item>& items, Entry* room) {
      scatter(items, room, stage_.pitch, blocks_.place_bits);
      return room;
    };
    if (was_listed) old = as_sets(then, scratch.data());
    if (forms_[band].listed) sets = as_sets(now, scratch.data() + count);
    return std::memcmp(old, sets, count * sizeof(Entry)) == 0;
  };
  for (std::size_t band = 0; band < forms_.size(); ++band) {
    if (!with_sets(band, [&](const auto* sets) { return same_band(band, sets); })) return false;
  }
  return true;
}

}  // namespace loopcast::cost
