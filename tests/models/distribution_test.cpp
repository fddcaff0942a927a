// Index sets, layouts, the inspector, schedules and collectives, each against plain enumeration.
#include <rapidcheck.h>

#include <algorithm>
#include <deque>
#include <numeric>
#include <set>
#include <sstream>

#include "models/distribution/collectives.hpp"
#include "models/distribution/schedule.hpp"
#include "tests/support/catch.hpp"

namespace loopcast::distribution {
namespace {

using Plain = std::set<Index>;

Plain plain(const IndexSet& set) {
  Plain all;
  for (const Piece& piece : set.pieces()) {
    for (Index index = piece.first; index < piece.end; ++index) all.insert(index);
  }
  return all;
}

Index any(Index least, Index end) { return *rc::gen::resize(100, rc::gen::inRange(least, end)); }

/// Some rows of evenly spaced pieces, which may overlap.
std::pair<IndexSet, Plain> any_set() {
  std::vector<Piece> pieces;
  Plain expected;
  for (Index rows = any(0, 4); rows > 0; --rows) {
    const Index length = any(0, 5);
    const Index stride = any(1, 9);
    for (Index first = any(0, 60), left = any(1, 7); left > 0; --left, first += stride) {
      pieces.push_back({first, first + length});
      for (Index index = first; index < first + length; ++index) expected.insert(index);
    }
  }
  return {IndexSet::of(pieces, static_cast<Form>(any(0, 3))), expected};
}

template <class Property>
void check(const Property& property) {
  const rc::detail::TestResult result =
      rc::detail::checkTestable(property, rc::detail::TestMetadata{}, rc::detail::TestParams{});
  std::ostringstream text;
  rc::detail::printResultMessage(result, text);
  INFO(text.str());
  CHECK(result.is<rc::detail::SuccessResult>());
}

TEST_CASE("Index sets of every form behave as std::set does", "[distribution]") {
  check([] {
    const auto [a, x] = any_set();
    const auto [b, y] = any_set();
    Plain either;
    Plain common;
    Plain rest;
    std::ranges::set_union(x, y, std::inserter(either, either.end()));
    std::ranges::set_intersection(x, y, std::inserter(common, common.end()));
    std::ranges::set_difference(x, y, std::inserter(rest, rest.end()));
    RC_ASSERT(plain(a | b) == either);
    RC_ASSERT(plain(a & b) == common);
    RC_ASSERT(plain(a - b) == rest);
    RC_ASSERT(plain(a.as(b.form())) == x);
    RC_ASSERT(a.size() == std::ssize(x));
    for (Index index = -1; index < 130; ++index) RC_ASSERT(a.contains(index) == x.contains(index));

    std::vector<Index> words;
    a.encode(words);
    RC_ASSERT(std::ssize(words) == a.encoded_size());
    const Index* reader = words.data();
    RC_ASSERT(plain(IndexSet::decode(reader)) == x);

    std::vector<Index> array(130);
    std::iota(array.begin(), array.end(), 0);
    std::vector<Index> packed(x.size());
    a.pack(array.data(), packed.data(), sizeof(Index));
    RC_ASSERT(packed == std::vector<Index>(x.begin(), x.end()));
    std::ranges::fill(array, -1);
    a.unpack(packed.data(), array.data(), sizeof(Index));
    for (Index index = 0; index < 130; ++index)
      RC_ASSERT(array[index] == (x.contains(index) ? index : -1));
  });
}

TEST_CASE("Each form needs the entries that it should", "[distribution]") {
  const IndexSet column = IndexSet::of({{0, 2}, {10, 12}, {20, 22}, {30, 32}});
  CHECK(column.entries() == 4);
  CHECK(column.as(Form::Enumerated).entries() == 8);
  CHECK(column.as(Form::Cyclic).entries() == 1);
}

TEST_CASE("Layouts deal as HPF does", "[distribution]") {
  const auto owners = [](const Axis& axis) {
    std::string text;
    for (Index index = 0; index < axis.extent; ++index) text += std::to_string(axis.owner(index));
    return text;
  };
  CHECK(owners(Axis::dealt(10, 3, 4, 1)) == "0001112223");
  CHECK(owners(Axis::dealt(10, 2, 3, 1)) == "0011220011");
  CHECK(Layout{{Axis::dealt(3, 1, 5, 1)}}.owned_count(4) == 0);
  CHECK(choose_grid(12, 2) == std::vector<Index>{4, 3});
  CHECK(choose_grid(7, 2) == std::vector<Index>{7, 1});
  CHECK(choose_grid(64, 3) == std::vector<Index>{4, 4, 4});
  CHECK(deal_blocks({2, 4}, {1, 2}, {0, 1}, true, 3) == std::vector<Index>{0, 0, 1, 1, 2, 2, 0, 0});
  CHECK(deal_blocks({2, 4}, {1, 2}, {1, 0}, false, 2) ==
        std::vector<Index>{0, 0, 1, 1, 0, 0, 1, 1});
}

Layout any_layout(Index rows, Index columns, Index down, Index across) {
  return {{Axis::dealt(rows, any(1, 6), down, across), Axis::dealt(columns, any(1, 6), across, 1)}};
}

TEST_CASE("A section needs just the remote elements that its loops read", "[distribution]") {
  check([] {
    const Index side = 14;
    const Index down = any(1, 4);
    const Index across = any(1, 3);
    Communication communication{.ranks = static_cast<int>(down * across)};
    communication.arrays = {{any_layout(side, side, down, across)},
                            {any_layout(side, side, down, across)}};
    // for (i = 2; i <= 11; i += step) for (j = 11; j >= 2; j--) a[i][j] = b[j + p][13 - i + q];
    const Index step = any(1, 4);
    const std::vector<Index> shifts{any(-2, 3), any(-2, 3)};
    const Section section{1,
                          {{{2}, {11}, step}, {{11}, {2}, -1}},
                          {{0, 0, {0, 1}}, {0, 1, {1, 1}}},
                          {{1, 1, {0, 0}}, {0, -1, {13, 1}}}};
    const Exchange exchange{.sections = {section, section}, .form = static_cast<Form>(any(0, 3))};
    const Communication copy = decode_plan(encode(communication).data());
    for (int rank = 0; rank < communication.ranks; ++rank) {
      std::map<int, Plain> expected;
      Index remote = 0;
      for (Index i = 2; i <= 11; i += step) {
        for (Index j = 2; j <= 11; ++j) {
          const Address read =
              communication.arrays[1].layout.locate((j + shifts[0]) * side + 13 - i + shifts[1]);
          if (communication.arrays[0].layout.locate(i * side + j).rank != rank || read.rank == rank)
            continue;
          expected[read.rank].insert(read.offset);
          ++remote;
        }
      }
      const Needs needs = find_needs(copy, exchange, shifts, rank);
      std::map<int, Plain> found;
      for (const auto& [key, offsets] : needs.requests) found[key.first] = plain(offsets);
      RC_ASSERT(found == expected);
      RC_ASSERT(needs.remote_reads == 2 * remote);
      RC_ASSERT(needs.remote_assignments == remote);
    }
  });
}

TEST_CASE("The inspector puts each off-rank element once after the local ones", "[distribution]") {
  const Communication communication{.ranks = 3, .arrays = {{{{Axis::dealt(12, 4, 3, 1)}}, {{}}}}};
  Inspector inspector(communication, 1);
  inspector.begin();
  std::vector<Index> places;
  for (const Index element : {5, 11, 0, 11, 7, 10})
    places.push_back(inspector.touch({0, true}, element));
  CHECK(places == std::vector<Index>{1, 4, 5, 4, 3, 6});
  const Needs needs = inspector.finish(Form::Interval).at(0);
  CHECK(needs.remote_reads == 4);

  Requests served;
  decode_requests(encode_requests(needs.requests, 2), 1, served);
  Inspector other(communication, 2);
  const Schedule sender = make_schedule(other, 2, {}, served);
  const Schedule receiver = make_schedule(inspector, 1, needs.requests, {});
  CHECK(sender.sends.at(0).parts.at(0).places == std::vector<Piece>{{2, 4}});
  CHECK(receiver.receives.at(1).parts.at(0).places == std::vector<Piece>{{6, 7}, {4, 5}});
}

/// Each block is the ranks whose values are in it. Gives every rank's blocks at the end.
using Buffer = std::vector<std::multiset<int>>;
std::vector<Buffer> play(const Communication& communication, Collective collective, int root) {
  const int ranks = communication.ranks;
  std::vector<Buffer> buffers(ranks, Buffer(ranks));
  std::vector<std::deque<Round>> rounds;
  for (int rank = 0; rank < ranks; ++rank) {
    buffers[rank][collective == Collective::AllGather ? rank : 0] = {rank};
    const std::vector<Round> own = rounds_of(communication, collective, rank, root);
    rounds.emplace_back(own.begin(), own.end());
  }
  std::map<std::pair<int, int>, std::deque<Buffer>> mail;
  for (int turn = 0; turn < 4 * ranks * ranks; ++turn) {
    const int rank = turn % ranks;
    if (rounds[rank].empty()) continue;
    Round& round = rounds[rank].front();
    if (round.to >= 0) {
      Buffer& letter = mail[{rank, std::exchange(round.to, -1)}].emplace_back();
      for (int at = 0; at < round.blocks; ++at)
        letter.push_back(buffers[rank][(round.first_sent + at) % ranks]);
    }
    if (round.from >= 0) {
      auto& letters = mail[{round.from, rank}];
      if (letters.empty()) continue;
      for (int at = 0; at < round.blocks; ++at) {
        auto& block = buffers[rank][(round.first_received + at) % ranks];
        if (!round.combines) block.clear();
        block.merge(letters.front().at(at));
      }
      letters.pop_front();
    }
    rounds[rank].pop_front();
  }
  CHECK(std::ranges::all_of(rounds, [](const auto& left) { return left.empty(); }));
  return buffers;
}

TEST_CASE("Every collective algorithm is right at any rank count", "[distribution]") {
  for (int ranks = 1; ranks <= 13; ++ranks) {
    std::multiset<int> everyone;
    Buffer gathered;
    for (int rank = 0; rank < ranks; ++rank) gathered.push_back({*everyone.insert(rank)});
    for (const int algorithm : {0, 1}) {
      CAPTURE(ranks, algorithm);
      const Communication communication{.ranks = ranks,
                                        .algorithms = {algorithm, algorithm, algorithm, algorithm}};
      const int root = ranks / 2;
      for (const Buffer& buffer : play(communication, Collective::Broadcast, root))
        CHECK(buffer[0] == std::multiset{root});
      CHECK(play(communication, Collective::Reduce, root)[root][0] == everyone);
      for (const Buffer& buffer : play(communication, Collective::AllReduce, 0))
        CHECK(buffer[0] == everyone);
      for (const Buffer& buffer : play(communication, Collective::AllGather, 0))
        CHECK(buffer == gathered);
    }
  }
}

}  // namespace
}  // namespace loopcast::distribution
