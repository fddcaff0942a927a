// For the few tests that cannot run under AddressSanitizer.
#pragma once

#include "tests/support/catch.hpp"

namespace loopcast::test {

/// Whether this build is sanitized. If so, the test is reported as skipped, and must return.
inline bool skips_if_sanitized([[maybe_unused]] const char* reason) {
#ifdef __SANITIZE_ADDRESS__
  WARN("SKIPPED: " << reason);
  return true;
#else
  return false;
#endif
}

}  // namespace loopcast::test
