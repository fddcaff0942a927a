#include "common/file_descriptor.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "common/error.hpp"
#include "common/text.hpp"

namespace loopcast {

long FileDescriptor::read_some(std::string& into) const {
  std::array<char, 65536> block;
  const long size = TEMP_FAILURE_RETRY(::read(number_, block.data(), block.size()));
  if (size > 0) into.append(block.data(), size);
  return size;
}

bool FileDescriptor::write_all(std::string_view bytes) const {
  while (!bytes.empty()) {
    const long size = TEMP_FAILURE_RETRY(::write(number_, bytes.data(), bytes.size()));
    if (size < 0) return false;
    bytes.remove_prefix(size);
  }
  return true;
}

bool FileDescriptor::close() { return !is_open() || ::close(std::exchange(number_, -1)) == 0; }

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0)
    throw Error({}, "cannot make a pipe: " + last_system_error(), "run fewer jobs at once");
  reader = FileDescriptor(ends[0]);
  writer = FileDescriptor(ends[1]);
}

std::string last_system_error() { return lower_case(std::strerror(errno)); }

}  // namespace loopcast
