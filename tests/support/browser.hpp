// Headless Chromium, driven as a reader would: by keys, the mouse and touch.
#pragma once

#include <sys/types.h>

#include <nlohmann/json.hpp>
#include <string>

#include "tests/support/paths.hpp"

namespace loopcast::test {

/// Speaks the DevTools protocol over inherited descriptors, so it opens no port. Every member
/// throws std::runtime_error if the browser refuses, ends or stays silent.
class Browser {
 public:
  Browser();
  ~Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;

  /// Returns once the file has loaded. Its uncaught errors gather in the page's array `errors`.
  void open(const std::string& path, int width = 1200);
  /// "light" or "dark". Returns once the page has heard of it.
  void prefer(const std::string& scheme);
  /// The value of a script's last expression, which is awaited if it is a promise.
  nlohmann::json evaluate(const std::string& script);

  /// One of the arrow keys, such as "ArrowDown".
  void press(const std::string& key);
  void click(const std::string& selector);
  /// Drags a finger from the middle of an element, by so many pixels to the right.
  void swipe(const std::string& selector, int pixels);
  std::string clipboard();

 private:
  nlohmann::json call(const std::string& method, const nlohmann::json& parameters);
  nlohmann::json next_message();
  /// Scrolls the element into view, and returns its `x` and `y`.
  nlohmann::json middle_of(const std::string& selector);
  void stop();

  TempDir profile_;
  pid_t process_ = 0;
  int channel_ = -1;
  std::string unread_;
  std::string session_;
  std::string loaded_;  ///< The navigation that ended last.
  int calls_ = 0;
};

}  // namespace loopcast::test
