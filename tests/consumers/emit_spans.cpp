// Logs spans for timeline viewers: random trees on three threads, with random bytes in every part,
// coroutines whose spans overlap, and spans that never end.
#include <pthread.h>

#include <array>
#include <cstdlib>
#include <random>
#include <sotto/call_trace.hpp>
#include <sotto/span.hpp>
#include <string>
#include <thread>
#include <vector>

#include "../statement/structure/suspended.hpp"

namespace {

class generator {
 public:
  explicit generator(unsigned seed) : random_(seed) {}

  void run() {
    pthread_setname_np(pthread_self(), bytes().substr(0, 15).c_str());
    for (int i = 0; i < 10; ++i) grow(0);
    std::vector<suspended> tasks;
    tasks.reserve(5);
    for (int i = 0; i < 5; ++i) tasks.push_back(request());
    for (int i = 0; i < 30; ++i) {
      const suspended& chosen = tasks[random_() % tasks.size()];
      if (!chosen.handle.done()) chosen.resume();
    }
  }

 private:
  std::string bytes() {
    constexpr std::array pieces{"\"",       "\\", "\n",        "\x1b[31m",
                                "\xc0\x80", "中", "</script>", "\"}]}"};
    std::string text;
    for (auto left = random_() % 8; left > 0; --left) {
      text += random_() % 2 == 0
                  ? pieces.at(random_() % pieces.size())
                  : std::string(1, static_cast<char>(random_() % 4 == 0 ? 0 : random_()));
    }
    return text;
  }

  void grow(int depth) {
    SOTTO_CONTEXT("{}", bytes());
    SOTTO_SPAN(INFO, "{}", bytes()).with(bytes(), bytes()).with(bytes(), std::vector{bytes()});
    if (random_() % 4 == 0) SOTTO_INFO("{}", bytes()).with(bytes(), bytes());
    SOTTO_CALL_TRACE(call, AT(random_() % 4 == 0 ? sotto::level::info : sotto::level::trace),
                     "call");
    for (auto children = depth < 4 ? random_() % 4 : 0; children > 0; --children) grow(depth + 1);
  }

  suspended request() {
    SOTTO_SPAN(INFO, "request {}", bytes());
    for (int i = 0; i < 3; ++i) {
      co_await std::suspend_always();
      grow(3);
    }
  }

  std::mt19937_64 random_;
};

}  // namespace

int main() {
  SOTTO_SPAN(INFO, "never ends");
  { SOTTO_SPAN(INFO, "{}", std::string(100'000, 'x')).with("large", std::string(100'000, 'y')); }
  std::thread first([] { generator(1).run(); });
  std::thread second([] { generator(2).run(); });
  generator(3).run();
  first.join();
  second.join();
  SOTTO_SPAN(INFO, "never ends");
  SOTTO_INFO("the last record");
  std::_Exit(0);
}
