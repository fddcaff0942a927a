// Counts how deep the reader is, for the length of a scope.
#pragma once

namespace loopcast::c {

class Nesting {
 public:
  explicit Nesting(int& depth) : depth_(++depth) {}
  ~Nesting() { --depth_; }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;

  /// Every later pass recurses as deeply, on an ordinary stack.
  bool is_too_deep() const { return depth_ > 1000; }

 private:
  int& depth_;
};

}  // namespace loopcast::c
