// What the calls that loopcast puts into a program do, in simulation and natively alike.
#pragma once

#include <atomic>
#include <deque>

#include "models/policy/controller.hpp"
#include "models/policy/dependence_test.hpp"
#include "models/policy/speculation.hpp"

namespace loopcast::policy {

class Runtime {
 public:
  /// See `Controller`, and for `has_memory`, `Speculation`.
  Runtime(std::span<const DecisionPoint> sites, std::function<double()> clock, bool has_memory,
          std::size_t most_logged = 0)
      : controller_(sites, std::move(clock), most_logged) {
    for (const DecisionPoint& site : sites) {
      const bool tests = site.kind == DecisionPoint::Kind::AlwaysTest ||
                         site.kind == DecisionPoint::Kind::ReuseTest;
      records_.emplace_back().speculation =
          tests ? std::make_unique<Speculation>(has_memory) : nullptr;
    }
  }

  Choice decide(int site, Conditions conditions) {
    TestRecord& record = records_[site];
    conditions.inputs += record.changes.load(std::memory_order_relaxed);
    const Choice choice = controller_.decide(site, conditions);
    if (record.speculation && choice.value == DependenceTest::Speculate) {
      record.speculation->begin(conditions.threads);
    }
    return choice;
  }
  bool observe(int site) { return controller_.observe(site, records_[site].verdict); }

  /// The site's inputs may have been written. Any thread may say so.
  void changed(int site) {
    // Far from any difference that the program's own scalars make to `Conditions::inputs`.
    constexpr std::uint64_t odd_and_large = 0x9e3779b97f4a7c15;
    records_[site].changes.fetch_add(odd_and_large, std::memory_order_relaxed);
  }

  /// One integer for the arguments of a mark that are constant.
  static constexpr std::int64_t code_of(Use use, Element element) {
    return static_cast<int>(use) << 8 | element.bytes << 1 | (element.floating ? 1 : 0);
  }
  static constexpr std::pair<Use, Element> decode(std::int64_t code) {
    return {static_cast<Use>(code >> 8),
            {static_cast<std::uint8_t>(code >> 1 & 0x7f), (code & 1) != 0}};
  }
  void* mark(int site, int thread, std::int64_t iteration, std::int64_t code, void* address) {
    const auto [use, element] = decode(code);
    return records_[site].speculation->access(thread, iteration, use, element, address);
  }
  /// Ends the site's speculation, and says whether the loop must run again.
  bool conflicts(int site) {
    TestRecord& record = records_[site];
    return (record.verdict = record.speculation->end()) == Verdict::Conflict;
  }
  std::size_t marked(int site) const { return records_[site].speculation->marked(); }

  Controller& controller() { return controller_; }

 private:
  struct TestRecord {
    std::atomic<std::uint64_t> changes = 0;
    std::unique_ptr<Speculation> speculation;
    Verdict verdict = Verdict::Independent;
  };

  Controller controller_;
  std::deque<TestRecord> records_;
};

}  // namespace loopcast::policy
