// Each struct is taken apart whole, so that a new member cannot be forgotten here.
#include "sim/cluster/packed_result.hpp"

#include "workloads/probes/archive.hpp"

namespace loopcast::cluster {
namespace {

template <class Archive>
struct Mover {
  Archive& archive;

  template <class... Values>
  void operator()(Values&... values) {
    (move(values), ...);
  }

  void move(auto& value) { archive(value); }
  template <class Item>
  void move(std::vector<Item>& items) {
    std::size_t size = items.size();
    archive(size);
    items.resize(size);
    for (Item& item : items) move(item);
  }
  void move(Counts& counts) {
    auto& [a, b, c, d, e, f, g, h, i] = counts;
    (*this)(a, b, c, d, e, f, g, h, i);
  }
  void move(Cause& cause) {
    auto& [a, b] = cause;
    (*this)(a, b);
  }
  void move(ArrayResult& array) {
    auto& [a, b, c] = array;
    (*this)(a, b, c);
  }
  void move(LoopResult& loop) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r] = loop;
    (*this)(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r);
  }
  void move(TaskResult& made) {
    auto& [a, b, c] = made;
    (*this)(a, b, c);
  }
  void move(ThreadResult& thread) {
    auto& [a, b, c, d, e, f, g] = thread;
    (*this)(a, b, c, d, e, f, g);
  }
  void move(RoutineResult& routine) {
    auto& [a, b, c] = routine;
    (*this)(a, b, c);
  }
  void move(Decision& decision) {
    auto& [a, b, c, d, e, f, g, h] = decision;
    (*this)(a, b, c, d, e, f, g, h);
  }
  /// A rank's has nothing on ranks, and the digests of its files are still empty.
  void move(Result& result) {
    auto& [a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, distributed, r, s, files, t] = result;
    std::vector<std::string> paths;
    paths.reserve(files.size());
    for (const auto& [path, digest] : files) paths.push_back(path);
    (*this)(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, paths, t);
    for (const std::string& path : paths) files[path];
  }
};

}  // namespace

std::string pack_result(Result result) {
  probes::Packer packer;
  Mover<probes::Packer>{packer}(result);
  return std::move(packer.bytes);
}

Result unpack_result(std::string_view bytes) {
  probes::Unpacker unpacker{bytes};
  Result result;
  Mover<probes::Unpacker>{unpacker}(result);
  return result;
}

}  // namespace loopcast::cluster
