#include "common/digest.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <xxhash.h>

#include <memory>

#include "common/file_descriptor.hpp"

namespace loopcast {
namespace {

std::string in_hex(XXH128_hash_t hash) {
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

void flatten(const Document& node, std::string& text) {
  text += node.key + '\0' + node.text + '\0' + static_cast<char>(node.kind) + '(';
  for (const Document& item : node.items) flatten(item, text);
  text += ')';
}

}  // namespace

std::string digest_of(std::string_view bytes) {
  return in_hex(XXH3_128bits(bytes.data(), bytes.size()));
}

std::uint64_t short_digest_of(std::string_view bytes) {
  return XXH3_128bits(bytes.data(), bytes.size()).high64;
}

std::string digest_of(const Document& document) {
  std::string text;
  flatten(document, text);
  return digest_of(text);
}

std::string file_digest(const std::string& path) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(),
                                                                       XXH3_freeState);
  XXH3_128bits_reset(state.get());
  for (std::string block;; block.clear()) {
    const long size = file.read_some(block);
    if (size < 0) return "";
    if (size == 0) return in_hex(XXH3_128bits_digest(state.get()));
    XXH3_128bits_update(state.get(), block.data(), block.size());
  }
}

}  // namespace loopcast
