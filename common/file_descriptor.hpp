// An owned POSIX file descriptor, with reads and writes that survive signals.
#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace loopcast {

class FileDescriptor {
 public:
  explicit FileDescriptor(int number = -1) : number_(number) {}
  FileDescriptor(FileDescriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  FileDescriptor& operator=(FileDescriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~FileDescriptor() { close(); }

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }

  // Each of these leaves the reason for a failure in errno.

  /// Appends one block. Returns its size: 0 at the end, and -1 on failure.
  long read_some(std::string& into) const;
  bool write_all(std::string_view bytes) const;
  bool close();

 private:
  int number_;
};

/// Both ends are closed by exec.
struct Pipe {
  Pipe();
  FileDescriptor reader;
  FileDescriptor writer;
};

/// What errno says, starting in lower case.
std::string last_system_error();

}  // namespace loopcast
