// One rank's share of the ledger of a native run, and its events if a trace is wanted.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <initializer_list>
#include <string>

#include "sim/distributed/ledger.hpp"

namespace loopcast::mpi {

using distributed::Ledger;
using distributed::Purpose;
using distributed::Use;

class Tally {
 public:
  Tally(int rank, int nests) : nest(nests), rank_(rank) {
    ledger_.ranks.resize(1);
    ledger_.nests.resize(nests + 1);
  }

  double now_s() const { return ledger_.ranks[0][Ledger::End]; }
  void count(int column, double amount) { ledger_.nests[nest][column] += amount; }

  /// The time since the last call went on this. Gives it.
  double charge(Use use) {
    const double begin_s = now_s();
    const double end_s = ledger_.ranks[0][Ledger::End] = clock_s() - origin_s_;
    ledger_.ranks[0][use] += end_s - begin_s;
    count(use, end_s - begin_s);
    event("state", {1.0 * use, begin_s, end_s});
    return end_s - begin_s;
  }

  void sent(Purpose purpose, int to, double bytes) {
    count(Ledger::Messages + static_cast<int>(purpose), 1);
    count(Ledger::Bytes + static_cast<int>(purpose), bytes);
    if (purpose != distributed::Host) event("sent", {1.0 * to, now_s(), bytes});
    if (purpose != distributed::Data) return;
    ++ledger_.ranks[0][Ledger::SentMessages];
    ledger_.ranks[0][Ledger::SentBytes] += bytes;
  }

  void received(int from) { event("received", {1.0 * from, now_s()}); }

  void add_pair(int array, int from, double bytes, double wait_s) {
    auto& row = ledger_.pairs[{nest, array, from, rank_}];
    ++row[Ledger::PairMessages];
    row[Ledger::PairBytes] += bytes;
    row[Ledger::PairWait] += wait_s;
  }

  void event(const char* word, std::initializer_list<double> numbers) {
    if (traces_) events_.push_back({word, numbers});
  }

  /// Lines of a word, the rank and numbers.
  std::string report() const {
    std::string text;
    const auto line = [&](const char* word, const std::vector<double>& first, const auto& more) {
      text += word + (' ' + std::to_string(rank_));
      const auto add = [&](double number) {
        char digits[32];
        text.append(digits, std::snprintf(digits, sizeof digits, " %.17g", number));
      };
      for (const double number : first) add(number);
      for (const double number : more) add(number);
      text += '\n';
    };
    line("rank", {}, ledger_.ranks[0]);
    for (std::size_t at = 0; at < ledger_.nests.size(); ++at) {
      line("nest", {static_cast<double>(at)}, ledger_.nests[at]);
    }
    for (const auto& [key, row] : ledger_.pairs) {
      line("pair", {1.0 * std::get<0>(key), 1.0 * std::get<1>(key), 1.0 * std::get<2>(key)}, row);
    }
    for (const auto& [word, numbers] : events_) line(word, {}, numbers);
    return text;
  }

  int nest;  ///< The one that is running; the number of nests for none.

 private:
  static double clock_s() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
  }

  int rank_;
  bool traces_ = std::getenv("LOOPCAST_RANK_EVENTS") != nullptr;
  Ledger ledger_;
  std::vector<std::pair<const char*, std::vector<double>>> events_;
  double origin_s_ = clock_s();
};

}  // namespace loopcast::mpi
