// Statements inside a replaced operator new, and failures once memory has run out.
#include <sstream>

#include "common.hpp"

using support::ContainsSubstring;

namespace {

support::run_result run_host(const life::lines& args, const support::environment& variables) {
  return support::run({support::built("tests/process/life/allocator_host")},
                      {.env = variables, .args = args});
}

bool has_its_own_allocator() { return !support::any_sanitizer_is_on() && !support::is_emulated(); }
constexpr const char* needs_allocator = "a sanitizer or an emulator has its own allocator";

}  // namespace

TEST_CASE("a record from a replaced operator new is written or counted, and costs no other") {
  if (!has_its_own_allocator()) return support::note_skipped(needs_allocator);
  const std::string mode = GENERATE("sync", "async");
  const std::string form = GENERATE("format", "stream", "text", "off");
  const std::string least_size = GENERATE("1", "262144");
  const life::sandbox box;
  const auto child = run_host({"hook", form, least_size},
                              box.logging({{"SOTTO_MODE", mode}, {"SOTTO_RECORD", "1"}}));
  CAPTURE(mode, form, least_size, child);
  REQUIRE(child.status == 0);

  const life::lines logged = support::read_lines(box.log());
  CHECK(life::starting_with("main", logged) == life::numbered("main", 0, 99));
  CHECK(life::starting_with("other", logged) == life::numbered("other", 0, 99));
  CHECK(life::starting_with("large", logged).size() == 8);
  CHECK(life::starting_with("child", logged).size() == 1);

  std::size_t from_hook = 0;
  std::size_t lost = 0;
  std::istringstream(child.out) >> from_hook >> lost;
  const std::size_t written = life::starting_with("hook", logged).size();
  CAPTURE(from_hook, lost, written);
  REQUIRE(from_hook > 0);
  if (form == "off") {
    CHECK(written == 0);
  } else {
    // The child's hook may add some before it is turned off.
    CHECK(written > 0);
    CHECK(written + lost >= from_hook);
  }
}

TEST_CASE("a failure is reported and aborts when memory has run out") {
  if (!has_its_own_allocator()) return support::note_skipped(needs_allocator);
  const std::string mode = GENERATE("sync", "async");
  const std::string failure = GENERATE("check", "glog check", "handler", "glog handler");
  const life::sandbox box;
  const auto child =
      run_host({"memory", failure, "exhausted"}, box.logging({{"SOTTO_MODE", mode}}));
  CAPTURE(mode, failure, child);
  CHECK(child.signal == SIGABRT);
  const life::lines logged = support::read_lines(box.log());
  REQUIRE(logged.size() >= 2);
  CHECK(logged[0] == "started");
  CHECK_THAT(logged[1], support::EndsWith("out of memory"));
}

TEST_CASE("where no reserve can help, a failure still names its place on stderr and aborts") {
  if (!has_its_own_allocator()) return support::note_skipped(needs_allocator);
  const std::string shortage = GENERATE("unstarted", "refused");
  const std::string failure = GENERATE("check", "glog check", "handler", "glog handler");
  const auto child = run_host({"memory", failure, shortage}, {});
  CAPTURE(shortage, failure, child);
  CHECK(child.signal == SIGABRT);
  CHECK_THAT(child.err, ContainsSubstring("report of a failure at ") &&
                            ContainsSubstring("allocator_host.cpp:"));
  CHECK(support::contains(child.err, "Check failed: block != nullptr") ==
        failure.ends_with("check"));
}

TEST_CASE("wherever memory runs out in a write, the counts add up and later records are read") {
  if (!has_its_own_allocator()) return support::note_skipped(needs_allocator);
  const std::string mode = GENERATE("sync", "async");
  const std::string format = GENERATE("compact", "{message}");
  const std::string least_size = GENERATE("1", "65536");
  constexpr std::size_t rounds = 10;
  const life::sandbox box;
  const auto child = run_host({"rations", least_size, std::to_string(rounds)},
                              box.logging({{"SOTTO_MODE", mode}, {"SOTTO_FORMAT", format}}));
  CAPTURE(mode, format, least_size, child);
  REQUIRE(child.status == 0);
  std::size_t logged = 0;
  std::size_t written = 0;
  std::size_t missing = 0;
  std::istringstream(child.out) >> logged >> written >> missing;
  CHECK(written + missing == logged);

  const life::lines found =
      format == "compact" ? life::recorded_messages(box.log()) : support::read_lines(box.log());
  CHECK(found.size() - life::starting_with("sotto", found).size() == written);
  CHECK(life::starting_with("small", found).size() == rounds);
}
