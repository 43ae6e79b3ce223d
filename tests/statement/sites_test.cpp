// Statements that could be taken for each other keep their own sites and routes.
#include <sotto/capture.hpp>
#include <sotto/logger.hpp>

#include "support/session.hpp"
#include "support/support.hpp"

namespace {

using sotto::level;
using support::lines_of;
using support::texts;

// Defined at the end of the file, under file names of their own.
void log_from_lines_that_share_a_site();
void log_from_names_that_share_a_hash();

// The first pass binds each statement, and the second finds what the first has left.
template <class Action>
texts logged_by(const Action& action, const char* format = "{level} {message}") {
  const auto pass = [&] {
    const sotto::capture lines({.format = format});
    action();
    return lines_of(lines.text());
  };
  texts first = pass();
  CHECK(pass() == first);
  return first;
}

void set(const char* spec) { REQUIRE_FALSE(sotto::set_spec(spec)); }

// clang-format off
void three_on_one_line() { SOTTO_INFO("a{}", 1); SOTTO_INFO("b{}", 2); SOTTO_LOG(INFO) << 'c'; }
void two_levels_on_one_line() { SOTTO_ERROR("bad"); SOTTO_INFO("fine"); }
void left() { SOTTO_INFO("same"); } void right() { SOTTO_INFO("same"); }
// clang-format on

TEST_CASE("statements on one line keep their formats, levels and functions") {
  support::session log(support::each_mode());
  CHECK(logged_by(three_on_one_line) == texts{"info a1", "info b2", "info c"});
  CHECK(logged_by(two_levels_on_one_line) == texts{"error bad", "info fine"});
  CHECK(logged_by([] { left(), right(); }, "{function}") == texts{"left", "right"});
  set("warning");
  CHECK(logged_by(two_levels_on_one_line) == texts{"error bad"});
}

// Each format is a prefix of the next, and starts at the same address.
constexpr std::string_view longest = "{}abc";
constexpr std::string_view formats[] = {longest.substr(0, 2), longest.substr(0, 3),
                                        longest.substr(0, 4), longest};

template <auto Size>
void log_as() {
  SOTTO_LOG(AT(Size == 0 ? level::error : level::info), formats[Size], Size);
}

TEST_CASE("each instance of a template keeps its format and level") {
  support::session log(support::each_mode());
  const auto all = [] { log_as<2>(), log_as<0>(), log_as<1>(), log_as<3>(); };
  CHECK(logged_by(all) == texts{"info 2ab", "error 0", "info 1a", "info 3abc"});
  set("error");
  CHECK(logged_by(all) == texts{"error 0"});
}

TEST_CASE("one statement has a route for each level and channel that it is given") {
  support::session log(support::each_mode());
  std::vector<sotto::logger> loggers;
  loggers.reserve(300);
  for (int i = 0; i < 300; ++i) loggers.emplace_back("site" + std::to_string(i));
  const auto all = [&] {
    for (const sotto::logger& each : loggers) {
      for (int n = 0; n < 4; ++n) SOTTO_LOG(TO(each, V(n)), "{}", n);
    }
  };
  set("3");
  CHECK(logged_by(all).size() == 4 * loggers.size());
  set("@site7=1,@site299=0");
  CHECK(logged_by(all, "{channel} {message}") == texts{"site7 0", "site7 1", "site299 0"});
}

TEST_CASE("statements that try the same static site keep their own routes") {
  support::session log(support::each_mode());
  CHECK(logged_by(log_from_lines_that_share_a_site, "{line}") == texts{"2", "4098", "8194"});
  set("info,far.cc:4098=off");
  CHECK(logged_by(log_from_lines_that_share_a_site, "{line}") == texts{"2", "8194"});
  set("info,far.cc:2=off");
  CHECK(logged_by(log_from_lines_that_share_a_site, "{line}") == texts{"4098", "8194"});
}

TEST_CASE("files whose hashes collide keep their own thresholds") {
  static_assert(sotto::detail::hash_of("twin.c", "cdb") == sotto::detail::hash_of("twin.cc", "db"));
  support::session log(support::each_mode());
  const char* const format = "{file} {channel}";
  CHECK(logged_by(log_from_names_that_share_a_hash, format) == texts{"twin.c cdb", "twin.cc db"});
  set("info,@cdb=off");
  CHECK(logged_by(log_from_names_that_share_a_hash, format) == texts{"twin.cc db"});
}

#line 1 "far.cc"
void log_from_lines_that_share_a_site() {
  SOTTO_INFO("here");
  static_assert(sotto::detail::static_sites::count == 4096);
#line 4098
  SOTTO_INFO("here");
#line 8194
  SOTTO_INFO("here");
}

void log_from_names_that_share_a_hash() {
#line 1 "twin.c"
  SOTTO_LOG(IN("cdb", INFO), "here");
#line 1 "twin.cc"
  SOTTO_LOG(IN("db", INFO), "here");
}

}  // namespace
