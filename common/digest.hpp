// A 128-bit digest that tells whether inputs have changed. It is no defence against forgery.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "common/document.hpp"

namespace loopcast {

/// 32 hexadecimal digits.
std::string digest_of(std::string_view bytes);
/// Its first 64 bits, where a number is needed.
std::uint64_t short_digest_of(std::string_view bytes);
/// Of the keys and values, wherever they were written.
std::string digest_of(const Document& document);
/// Of the file's bytes; empty if it cannot be read.
std::string file_digest(const std::string& path);

}  // namespace loopcast
