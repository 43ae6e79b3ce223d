// Logs the same records on each run: keys and values that a search index is apt to refuse.
#include <cstdint>
#include <deque>
#include <limits>
#include <map>
#include <random>
#include <sotto/describe.hpp>
#include <sotto/log.hpp>
#include <string>
#include <tuple>
#include <vector>

namespace {

using limits = std::numeric_limits<double>;
template <class Value>
using keyed = std::map<std::string, Value>;

// Nests as deep as a value may, under keys of several parts.
struct endless {};
keyed<endless> sotto_describe(endless) { return {{"a.b.c", {}}}; }

class generator {
 public:
  std::string key() {
    std::string text;
    for (auto left = random_() % 4; left > 0; --left)
      text += pick<const char*>({"a", "a", "b", ".", ".", "_", " ", "\t", "\u3000", "\xff", "\\xff",
                                 "*", "_id", "type", "properties", "\"", "\x01", "1"});
    return text;
  }

  std::string text() {
    return pick<const char*>({"", "a", "1", "true", "2026", "2026-12", "2026-12-25", "2026-13-45",
                              "2026/12/25", "2026/12/25 16:09:14", "2026-12-25 16:09:14", "2026T16",
                              "2026-12-25T16:09:14Z", "-2026-12-25", "\xc0\x80"});
  }
  double real() {
    return pick({0.5, 12.0, 3.4e38, -3.5e38, limits::max(), limits::min(), limits::quiet_NaN()});
  }
  std::uint64_t integer() { return random_() >> random_() % 4; }

  template <class Make>
  auto list(Make make) {
    std::vector<decltype(make())> made;
    for (auto left = random_() % 4; left > 0; --left) made.push_back(make());
    return made;
  }

  template <class Make>
  auto map(Make make) {
    keyed<decltype(make())> made;
    for (auto left = random_() % 5; left > 0; --left) made.emplace(key(), make());
    return made;
  }

 private:
  template <class Value>
  Value pick(std::initializer_list<Value> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  std::mt19937_64 random_{20'261'226};
};

void log_known_cases() {
  SOTTO_INFO().with("service", "api").with("service.version", "1.2");
  SOTTO_INFO().with("service.version", "1.2").with("service", "api").with("service_", 1);
  SOTTO_INFO().with("files", keyed<int>{{"", 1}, {".bashrc", 2}, {"...", 3}, {"a.", 4}});
  SOTTO_INFO().with("server", std::pair(8080, "db"));
  SOTTO_INFO().with("cut", std::vector<int>(1'001));
  SOTTO_INFO().with("deep", endless{}).with("a.b.c.d.e.f.g.h.i.j.k.l.m.n.o.p.q.r.s.t.u.v", 1);
  SOTTO_INFO().with(std::string(60'000, 'k'), std::string(100'000, 'x'));
  SOTTO_INFO().with("float", std::numeric_limits<float>::max()).with("wide", __uint128_t{1} << 64);

  keyed<std::string> many;
  while (many.size() < 1'001) many.emplace(std::to_string(many.size()), "text");
  SOTTO_INFO().with("cut", many);
  std::deque<sotto::scoped_field<const std::string&>> fields;
  for (const auto& [key, value] : many) fields.emplace_back(key, value);
  SOTTO_CONTEXT("with every key of the line's own");
  SOTTO_LOG(IN("db", DEBUG)).with("trace_id", 1).with("span_id", 2).with("service", 3);
}

}  // namespace

int main() {
  log_known_cases();
  generator random;
  const auto text = [&] { return random.text(); };
  const auto real = [&] { return random.real(); };
  const auto integer = [&] { return random.integer(); };
  for (int round = 0; round < 100; ++round) {
    SOTTO_INFO("{}", text())
        .with(random.key(), text())
        .with(random.key(), real())
        .with(random.key(), integer())
        .with(random.key(), random.list(text))
        .with(random.key(), random.list([&] { return random.list(real); }))
        .with(random.key(), random.list([&] { return random.map(text); }))
        .with(random.key(), random.map([&] { return random.map(integer); }))
        .with(random.key(), random.map([&] {
          return std::tuple{true, text()};
        }))
        .with(random.key(), std::pair{random.map(real), random.map(integer)});
  }
}
