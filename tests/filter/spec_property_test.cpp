// Random specs, untidily typed, against a plain reference that never sees their text.
#include <algorithm>
#include <map>
#include <random>
#include <sotto/log.hpp>
#include <tuple>

#include "support/session.hpp"
#include "support/support.hpp"

namespace {

using support::texts;

struct entry {
  texts path;  // its components; none for "any file"
  int first_line = 0;
  int last_line = 0;  // 0 for "any line"
  std::string channel;
  int level = 0;
  std::string key;  // of its condition; empty for none
  std::string value;
};

struct site {
  texts path;
  int line = 0;
  std::string channel;
};

using field_values = std::map<std::string, std::string>;

std::string joined(const texts& parts, std::size_t from = 0) {
  std::string text;
  for (std::size_t i = from; i < parts.size(); ++i) text += (i == from ? "" : "/") + parts[i];
  return text;
}

namespace reference {

bool glob(std::string_view pattern, std::string_view text) {
  if (pattern.empty()) return text.empty();
  if (pattern[0] == '*') {
    return glob(pattern.substr(1), text) || (!text.empty() && glob(pattern, text.substr(1)));
  }
  return !text.empty() && (pattern[0] == '?' ? text[0] != '/' : pattern[0] == text[0]) &&
         glob(pattern.substr(1), text.substr(1));
}

bool matches(const entry& rule, const site& where) {
  if (!rule.channel.empty() && rule.channel != where.channel) return false;
  if (rule.last_line != 0 && (where.line < rule.first_line || where.line > rule.last_line)) {
    return false;
  }
  texts stem = where.path;
  stem.back() = stem.back().substr(0, stem.back().rfind('.'));
  const std::string pattern = joined(rule.path);
  for (std::size_t from = 0; from < stem.size(); ++from) {
    if (glob(pattern, joined(where.path, from)) || glob(pattern, joined(stem, from))) return true;
  }
  return rule.path.empty();
}

auto specificity(const entry& rule) {
  const std::string path = joined(rule.path);
  const auto wildcards = std::count(path.begin(), path.end(), '*') +  //
                         std::count(path.begin(), path.end(), '?');
  return std::tuple(rule.last_line != 0, !rule.channel.empty(), !path.empty(), wildcards == 0,
                    rule.path.size(), std::ssize(path) - wildcards,
                    rule.first_line - rule.last_line);
}

int threshold(const std::vector<entry>& spec, const site& where, const field_values& fields) {
  const entry* best = nullptr;
  int added = -1;
  for (const entry& rule : spec) {
    if (!matches(rule, where)) continue;
    if (!rule.key.empty()) {
      if (fields.at(rule.key) == rule.value) added = std::max(added, rule.level);
    } else if (!best || specificity(rule) >= specificity(*best)) {
      best = &rule;
    }
  }
  return std::max(added, best ? best->level : -1);
}

}  // namespace reference

class generator {
 public:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  std::string one_of(const texts& choices) { return choices[random_() % choices.size()]; }

  site next_site() {
    site result{.path = {}, .line = 1 + below(6), .channel = one_of({"", "", "io", "rpc"})};
    for (int i = below(3); i > 0; --i) result.path.push_back(one_of({"a", "ab", "b.d"}));
    result.path.push_back(one_of({"a", "b", "ab", "a.b"}) + one_of({".cc", ".h", ""}));
    return result;
  }

  entry next_entry(int level) {
    entry result;
    result.level = level;
    if (below(5) != 0) {
      for (int i = below(4) - 1; i > 0; --i) {
        result.path.push_back(one_of({"a", "ab", "b.d", "*", "a*", "?"}));
      }
      result.path.push_back(one_of({"a", "b", "ab", "a.b", "*", "*b", "a?", "a*"}) +
                            one_of({".cc", ".h", ".*", "", "", ""}));
      if (result.path == texts{"*"}) result.path.clear();
    }
    if (below(4) == 0) {
      result.first_line = 1 + below(4);
      result.last_line = result.first_line + below(4);
    }
    if (below(4) == 0) result.channel = one_of({"io", "rpc"});
    if (below(4) == 0) {
      result.key = one_of({"user", "a/b@c:1"});
      result.value = next_value();
    }
    return result;
  }

  std::string next_value() { return one_of({"ann", "x/y@z:2", "a,b=[c];"}); }

  std::string spell(const texts& path) {
    std::string text = one_of({"", "", "", "./", "../", "..\\..\\", "x/../"});
    for (const std::string& component : path) {
      if (&component != &path.front()) text += one_of({"/", "/", "\\", "/./", "//", "/x/y/../../"});
      text += component;
    }
    return text;
  }

  std::string spell(const entry& rule) {
    std::string text = rule.path.empty() ? "" : spell(rule.path);
    if (rule.last_line != 0) text += padded(":") + std::to_string(rule.first_line);
    if (rule.last_line != rule.first_line) text += padded("-") + std::to_string(rule.last_line);
    if (!rule.channel.empty()) text += padded("@") + rule.channel;
    if (!rule.key.empty()) {
      const std::string quote = rule.value.back() == ';' ? "'" : one_of({"", "\""});
      text += padded("[") + rule.key + padded("=") + quote + rule.value + quote + padded("]");
    }
    text = text.empty() ? one_of({"", "*=", "DEFAULT="}) : text + padded("=");
    if (rule.level == 1) return text + one_of({"1", "debug", "DEBUG"});
    if (rule.level == 2) return text + one_of({"2", "trace", "Trace"});
    return text + std::to_string(rule.level);
  }

  std::string padded(const std::string& text) {
    return one_of({"", "", " ", "\t"}) + text + one_of({"", "", "  "});
  }

 private:
  std::mt19937 random_{20'240'229};
};

TEST_CASE("the most specific entry decides and conditions add to it, however the spec is typed") {
  support::session log;
  generator random;
  // Every new spec is matched against every name seen so far, so their number is kept small.
  std::vector<std::pair<site, std::string>> sites(100);
  for (auto& [where, file] : sites) {
    where = random.next_site();
    file = random.spell(where.path);
  }
  int sites_decided_by_an_entry = 0;
  for (int round = 0; round < 400; ++round) {
    std::vector<entry> spec;
    std::string text;
    // Every entry has its own level, so the threshold tells which one won.
    for (int level = random.below(10); level >= 0; --level) {
      spec.push_back(random.next_entry(level));
      text += random.spell(spec.back()) + random.padded(random.one_of({",", ";", ",,", "; ,"}));
    }
    CAPTURE(text);
    REQUIRE(sotto::set_spec(text).value_or("").empty());
    for (int i = 0; i < 10; ++i) {
      const auto& pick = sites[static_cast<std::size_t>(random.below(100))];
      const site& where = pick.first;
      const std::string& file = pick.second;
      const field_values fields{{"user", random.next_value()}, {"a/b@c:1", random.next_value()}};
      const sotto::scoped_field first("user", fields.at("user"));
      const sotto::scoped_field second("a/b@c:1", fields.at("a/b@c:1"));
      const int expected = reference::threshold(spec, where, fields);
      CAPTURE(file, where.line, where.channel, fields, expected);
      const auto loudest = expected < 0 ? sotto::level::info : sotto::verbose(expected);
      sotto::log_text(loudest, file, where.line, "on", where.channel);
      sotto::log_text(sotto::verbose(expected + 1), file, where.line, "off", where.channel);
      REQUIRE(log.take() == texts{"on"});
      sites_decided_by_an_entry += expected >= 0;
    }
  }
  CHECK(sites_decided_by_an_entry > 1000);
}

TEST_CASE("any text is either accepted or refused without effect") {
  support::session log;
  generator random;
  const texts pieces{"a", "1", "99", "info", "=",  "=1", ",", ";",    ":",  "-",
                     "@", "*", "?",  "/",    "\\", "..", " ", "\xff", "\n", std::string(1, '\0'),
                     "[", "]", "\"", "[a=1]"};
  int accepted = 0;
  int refused = 0;
  for (int round = 0; round < 1500; ++round) {
    std::string text;
    for (int i = random.below(8); i >= 0; --i) text += random.one_of(pieces);
    CAPTURE(text);
    if (!SOTTO_IS_ON(V(42)) || SOTTO_IS_ON(V(43))) REQUIRE_FALSE(sotto::set_spec("42"));
    const auto error = sotto::set_spec(text);
    ++(error ? refused : accepted);
    REQUIRE((SOTTO_IS_ON(V(42)) && !SOTTO_IS_ON(V(43))) == error.has_value());
    REQUIRE(error.value_or("").find('\n') == std::string::npos);
  }
  CHECK(accepted > 50);
  CHECK(refused > 100);
}

}  // namespace
