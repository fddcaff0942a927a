// Keeps the footprints of a nest's loops, to be used again wherever the same stretch comes back.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "models/cache/footprint.hpp"
#include "models/cache/nest.hpp"
#include "platforms/machine.hpp"

namespace loopcast::cost {

class Footprints {
 public:
  /// What loops have in common if they differ only in their trips and in where their groups lie.
  struct Shape {
    std::int64_t most = 0;  ///< Iterations in one footprint. It falls while they seldom fit.
    int tries = 0, misfits = 0;
    std::int64_t last_rest = 0;  ///< The iterations that were last left over.
    /// By the number of iterations, and by where in its line each group starts.
    std::unordered_map<std::string, Footprint> footprints;
  };

  /// One loop of the present nest.
  struct Loop {
    Shape* shape = nullptr;                ///< Null if it is to have no footprints.
    std::int64_t accesses = 0;             ///< In an iteration.
    std::vector<const NestItem*> leaders;  ///< An access of each group.
    std::vector<std::uint8_t> groups;      ///< By item of its body.
  };

  /// Null unless the first cache is LRU and keeps writes.
  static std::unique_ptr<Footprints> make(const Machine& machine);
  explicit Footprints(std::vector<Holder> holders);

  /// Before each nest. Earlier `Loop`s then no longer hold.
  void tidy();
  void prepare(const NestItem& item, Loop& loop);
  /// Sends out the footprint of `count` iterations from `iterations` on, if there is one that fits.
  bool play(const NestItem& item, const Loop& loop, const ByLevel& iterations, std::int64_t count,
            RequestBuffer& out);
  /// So many accesses have been simulated in any way. Footprints are made for a share of them.
  void earn(std::int64_t accesses);
  bool has_credit() const { return credit_ >= 0; }

 private:
  struct Reach {
    const NestItem* access = nullptr;
    std::uint64_t motion = 0;  ///< A hash of its strides in the loop and around it.
    std::int64_t lowest = 0, highest = 0;
  };

  bool find_groups(const NestItem& item, std::int64_t count, Loop& loop);
  void enumerate(Nest nest, const NestItem& item, const Loop& loop, ByLevel& iterations);

  FootprintMaker maker_;
  std::int64_t line_;
  std::map<std::vector<std::int64_t>, Shape> shapes_;
  std::size_t bytes_ = 0;
  std::int64_t credit_;  ///< In accesses that may yet be gone through to make footprints.

  std::vector<Reach> reaches_;
  std::vector<std::int64_t> description_;
  std::vector<std::uint64_t> bases_;
  std::string key_;
};

}  // namespace loopcast::cost
