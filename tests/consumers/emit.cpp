// Logs the same records on each run: random bytes in every part, and keys that the formats use.
#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <random>
#include <sotto/journald.hpp>
#include <sotto/log.hpp>
#include <string>
#include <vector>

namespace {

class generator {
 public:
  std::uint64_t number() { return random_() >> random_() % 64; }

  std::string bytes() {
    constexpr std::array pieces{"\"",       "\\", "\n", "\r\t",   "\x1b[31m", "=",
                                "\xc0\x80", " ",  "中", "\u0085", "\u2028",   "\"}]}"};
    std::string text;
    for (auto left = random_() % 12; left > 0; --left) {
      text += random_() % 2 == 0 ? pieces.at(random_() % pieces.size())
                                 : std::string(1, static_cast<char>(random_()));
    }
    return text;
  }

  std::string key() {
    constexpr std::array taken{"time",     "level",     "msg",     "message",        "file",
                               "thread",   "context",   "v",       "fields",         "fields.v",
                               "severity", "log.level", "service", "code.file.path", "@timestamp",
                               "trace_id", "thread.id", "span_id", "ecs.version",    "line",
                               "pid"};
    return random_() % 2 == 0 ? taken.at(random_() % taken.size()) : bytes();
  }

 private:
  std::mt19937_64 random_{20'261'226};
};

}  // namespace

// An argument is a socket to send them to, as to the journal.
int main(int argc, char** argv) {
  if (argc > 1) sotto::add_sink(sotto::journald_sink{.socket = argv[1]}).release();
  using limits = std::numeric_limits<double>;
  generator random;
  for (int round = 0; round < 2'000; ++round) {
    const std::string context = random.bytes();
    SOTTO_CONTEXT("{}", context);
    const std::string key = random.key();
    const sotto::scoped_field scoped(key, random.bytes());
    SOTTO_LOG(IN("db", WARNING), "{}", random.bytes())
        .with(random.key(), random.bytes())
        .with(random.key(), random.number())
        .with(random.key(), round % 2 == 0);
    const std::string file = random.bytes();
    sotto::log_text(sotto::verbose(round % 4), file, round, random.bytes(), "bridge");
  }
  SOTTO_LOG(IN("large", INFO), "too large for a datagram").with("large", std::string(1 << 20, 'x'));
  SOTTO_ERROR("values")
      .with("trace_id", "0af7651916cd43dd8448eb211c80319c")
      .with("span_id", "b7ad6b7169203331")
      .with("nan", limits::quiet_NaN())
      .with("most", limits::max())
      .with("whole", 12.0)
      .with("map", std::map<std::string, std::vector<int>>{{"a", {1, 2}}, {"\xff", {}}});
}
