// Ranges, tuples and objects that a record holds as nested items.
#include <fmt/ranges.h>

#include <map>
#include <random>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "records.hpp"
#include "support/support.hpp"

namespace {

using namespace records;

std::string text_of(kind its_kind, const std::string& inner, std::string_view format = "{}") {
  return message(format, nested(its_kind, inner, role::argument));
}

std::string order(const std::string& format = "") {
  return item(role::origin, "order") + (format.empty() ? "" : item(role::origin, format)) +
         field("id", 7) + field("price", 1.5) + field("side", "buy");
}

std::string json_fields(const std::string& items) {
  const std::string text = line("json", {}, items);
  const std::size_t start = text.find("\"fields\":") + 9;
  return text.substr(start, text.size() - start - 1);
}

}  // namespace

TEST_CASE("ranges, maps and tuples print as fmt prints them") {
  const std::vector<std::string> texts{"a b", "", "\t\"'\\\x01", "é\xff\xc2\x85😀"};
  CHECK(text_of(kind::list, values(texts[0], texts[1], texts[2], texts[3])) ==
        fmt::format("{}", texts));
  CHECK(text_of(kind::list, "") == "[]");
  CHECK(text_of(kind::set, values(1, 2)) == fmt::format("{}", std::set{1, 2}));
  CHECK(text_of(kind::tuple, values('\'', true, 0.1F, 1e20)) ==
        fmt::format("{}", std::tuple{'\'', true, 0.1F, 1e20}));
  CHECK(text_of(kind::map, item(role::key, "k") + nested(kind::list, values(1, 2))) ==
        fmt::format("{}", std::map<std::string, std::vector<int>>{{"k", {1, 2}}}));
  CHECK(text_of(kind::wrapper, item(role::origin, "optional") + values("a")) == "optional(\"a\")");
  CHECK(text_of(kind::list, nested(kind::joined, values(15, "ms")) +
                                nested(kind::mark, values("..."))) == "[15ms, ...]");
}

TEST_CASE("an object prints its members as fields, or by its own format") {
  CHECK(text_of(kind::object, order()) == "order{id=7, price=1.5, side=buy}");
  CHECK(text_of(kind::object, order("#{} at {:.2f} ({})")) == "#7 at 1.50 (buy)");
  CHECK(text_of(kind::object, item(role::origin, "a") + field("note", "x y") +
                                  item(role::key, "plain") + nested(kind::object, order()) +
                                  item(role::key, "own") + nested(kind::object, order("{} {}"))) ==
        R"(a{note="x y", plain=order{id=7, price=1.5, side=buy}, own="7 1.5"})");
}

TEST_CASE("a specification applies to a nested value's text, and not to a mark") {
  CHECK(text_of(kind::list, values(1, 2), "{:>8}|") == "  [1, 2]|");
  CHECK(text_of(kind::list, values(1, 2), "{0:.2}{0}") == "[1[1, 2]");
  CHECK(text_of(kind::mark, values("[redacted]"), "{:.2f}") == "[redacted]");
  CHECK(text_of(kind::object, item(role::origin, "a") + item(role::origin, "<{:x}>") +
                                  item(role::key, "k") + nested(kind::mark, values("?"))) == "<?>");
}

TEST_CASE("a nested value serves as a context, an operand and a field") {
  const std::string fields = item(role::key, "v") + nested(kind::list, values(1, "a")) +
                             item(role::key, "o") + nested(kind::object, order("#{}"));
  CHECK(line("{context}|{message}|{fields}", {},
             nested(kind::set, values(1), role::context) +
                 nested(kind::tuple, values(true), role::operand) + fields) ==
        R"({1}|(true)|v="[1, \"a\"]" o=#7)");
  CHECK(json_fields(fields) == R"({"v":[1,"a"],"o":{"id":7,"price":1.5,"side":"buy"}})");
}

TEST_CASE("nesting past the limit is cut") {
  constexpr auto limit = static_cast<std::size_t>(sotto::detail::nesting_limit);
  std::string lists;
  std::string objects;
  std::string repeats = values("x");
  const std::string repeating = item(role::origin, "") + item(role::origin, "{0}{0}{0}{0}{0}{0}");
  for (int depth = 0; depth < 1000; ++depth) {
    lists = nested(kind::list, lists);
    objects = item(role::key, "k") + nested(kind::object, objects);
    repeats = nested(kind::object, repeats.insert(0, repeating));
  }
  CHECK(text_of(kind::list, lists) == std::string(limit, '[') + "..." + std::string(limit, ']'));
  CHECK(support::count(json_fields(objects), "{") == limit + 1);
  CHECK(text_of(kind::list, repeats).size() < 4'000'000);
}

TEST_CASE("a damaged nested value still gives one line") {
  const std::string whole =
      item(role::key, "k") +
      nested(kind::object, order() + item(role::key, "m") +
                               nested(kind::map, field("a", 'c') + item(role::key, 1) +
                                                     nested(kind::object, order("{:>{}} {}"))));
  std::mt19937 random(1);
  for (int round = 0; round < 2000; ++round) {
    std::string bytes = whole;
    for (int i = 0; i < 3; ++i) bytes[random() % bytes.size()] = static_cast<char>(random() % 64);
    REQUIRE(support::count(line(round % 2 == 0 ? "json" : "{fields}", {}, bytes), "\n") == 0);
  }
}
