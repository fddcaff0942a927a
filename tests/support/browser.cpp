#include "tests/support/browser.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <map>
#include <stdexcept>
#include <vector>

namespace loopcast::test {
namespace {

using nlohmann::json;

constexpr timeval patience{.tv_sec = 300};
constexpr const char* next_frames =
    "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))";

/// In a process group of its own. Chromium reads commands from descriptor 3 and answers on 4.
pid_t start_chromium(int channel, const std::string& profile) {
  std::vector<std::string> words{"chromium",
                                 "--headless",
                                 "--no-sandbox",
                                 "--disable-gpu",
                                 "--disable-dev-shm-usage",
                                 "--disable-background-networking",
                                 "--host-resolver-rules=MAP * ~NOTFOUND",
                                 "--remote-debugging-pipe",
                                 "--user-data-dir=" + profile};
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int descriptor : {3, 4})
    posix_spawn_file_actions_adddup2(&actions, channel, descriptor);
  for (const int descriptor : {0, 1, 2})
    posix_spawn_file_actions_addopen(&actions, descriptor, "/dev/null", O_RDWR, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t process = 0;
  const int problem =
      posix_spawnp(&process, pointers[0], &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return problem == 0 ? process : 0;
}

}  // namespace

Browser::Browser() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::runtime_error("cannot make a channel to the browser");
  channel_ = ends[0];
  setsockopt(channel_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  process_ = start_chromium(ends[1], profile_.path());
  close(ends[1]);
  try {
    if (process_ == 0) throw std::runtime_error("cannot start chromium");
    call("Browser.grantPermissions",
         {{"permissions", {"clipboardReadWrite", "clipboardSanitizedWrite"}}});
    const json target = call("Target.createTarget", {{"url", "about:blank"}})["targetId"];
    session_ =
        call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}})["sessionId"];
    call("Page.enable", json::object());
    call("Page.setLifecycleEventsEnabled", {{"enabled", true}});
    call("Emulation.setFocusEmulationEnabled", {{"enabled", true}});
    call("Emulation.setTouchEmulationEnabled", {{"enabled", true}});
    call("Page.addScriptToEvaluateOnNewDocument",
         {{"source",
           "errors = []; addEventListener('error', (event) => errors.push(event.message))"}});
  } catch (...) {
    stop();
    throw;
  }
}

Browser::~Browser() { stop(); }

void Browser::stop() {
  close(channel_);
  if (process_ == 0) return;
  kill(-process_, SIGKILL);
  waitpid(process_, nullptr, 0);
}

json Browser::next_message() {
  while (unread_.find('\0') == std::string::npos) {
    std::array<char, 65536> buffer{};
    const ssize_t size = read(channel_, buffer.data(), buffer.size());
    if (size <= 0) throw std::runtime_error("the browser does not answer");
    unread_.append(buffer.data(), size);
  }
  const std::size_t end = unread_.find('\0');
  json message = json::parse(unread_.substr(0, end));
  unread_.erase(0, end + 1);
  if (message.value("method", "") == "Page.lifecycleEvent" && message["params"]["name"] == "load")
    loaded_ = message["params"]["loaderId"];
  return message;
}

json Browser::call(const std::string& method, const json& parameters) {
  json request{{"id", ++calls_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) request["sessionId"] = session_;
  const std::string text = request.dump() + '\0';
  if (send(channel_, text.data(), text.size(), MSG_NOSIGNAL) != std::ssize(text))
    throw std::runtime_error("the browser has ended");
  json answer = next_message();
  while (answer.value("id", 0) != calls_) answer = next_message();
  if (answer.contains("error")) throw std::runtime_error(method + ": " + answer["error"].dump());
  return answer["result"];
}

void Browser::open(const std::string& path, int width) {
  call("Emulation.setDeviceMetricsOverride",
       {{"width", width}, {"height", 800}, {"deviceScaleFactor", 1}, {"mobile", false}});
  const std::string loader = call("Page.navigate", {{"url", "file://" + path}})["loaderId"];
  while (loaded_ != loader) next_message();
  evaluate(next_frames);
}

void Browser::prefer(const std::string& scheme) {
  const json feature{{"name", "prefers-color-scheme"}, {"value", scheme}};
  call("Emulation.setEmulatedMedia", {{"features", json::array({feature})}});
  evaluate(next_frames);
}

json Browser::evaluate(const std::string& script) {
  const json answer =
      call("Runtime.evaluate",
           {{"expression", script}, {"returnByValue", true}, {"awaitPromise", true}});
  if (answer.contains("exceptionDetails"))
    throw std::runtime_error(script + ": " + answer["result"].value("description", ""));
  return answer["result"].value("value", json());
}

void Browser::press(const std::string& key) {
  const std::map<std::string, int> codes{
      {"ArrowLeft", 37}, {"ArrowUp", 38}, {"ArrowRight", 39}, {"ArrowDown", 40}};
  for (const char* type : {"rawKeyDown", "keyUp"}) {
    call("Input.dispatchKeyEvent",
         {{"type", type}, {"key", key}, {"windowsVirtualKeyCode", codes.at(key)}});
  }
}

json Browser::middle_of(const std::string& selector) {
  const std::string node = "document.querySelector(" + json(selector).dump() + ")";
  evaluate(node + ".scrollIntoView({block: 'center'}); " + next_frames);
  return evaluate("(({x, y, width, height}) => ({x: x + width / 2, y: y + height / 2}))(" + node +
                  ".getClientRects()[0])");
}

void Browser::click(const std::string& selector) {
  json event = middle_of(selector);
  for (const char* type : {"mousePressed", "mouseReleased"}) {
    event.update({{"type", type}, {"button", "left"}, {"clickCount", 1}});
    call("Input.dispatchMouseEvent", event);
  }
  evaluate(next_frames);
}

void Browser::swipe(const std::string& selector, int pixels) {
  json finger = middle_of(selector);
  const auto touch = [&](const char* type, const json& fingers) {
    call("Input.dispatchTouchEvent", {{"type", type}, {"touchPoints", fingers}});
  };
  touch("touchStart", json::array({finger}));
  for (int half = 0; half < 2; ++half) {
    finger["x"] = finger["x"].get<double>() + pixels / 2.0;
    touch("touchMove", json::array({finger}));
  }
  touch("touchEnd", json::array());
  evaluate(next_frames);
}

std::string Browser::clipboard() { return evaluate("navigator.clipboard.readText()"); }

}  // namespace loopcast::test
