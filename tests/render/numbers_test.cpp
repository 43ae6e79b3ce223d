// Numbers and format specifications give exactly fmt's text, whatever the floating-point state.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cfenv>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <locale>
#include <random>
#include <sotto/capture.hpp>
#include <sotto/configure.hpp>
#include <sotto/detail/base/concat.hpp>
#include <sotto/detail/base/hash.hpp>
#include <sotto/log.hpp>
#include <string>
#include <vector>

#include "records.hpp"
#include "support/logging.hpp"
#include "support/support.hpp"

namespace {

using namespace records;

// Favours the values at which the short ways begin, end and round.
class generator {
 public:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }
  const char* one_of(std::initializer_list<const char*> all) {
    return all.begin()[random_() % all.size()];
  }
  std::uint64_t bits() { return random_() >> below(64); }

  double real() {
    const double size = unsigned_real();
    const double beside = below(4) == 0 ? std::nextafter(size, below(2) * 1e300) : size;
    return below(4) == 0 ? -beside : beside;
  }

  std::string spec() {
    return fmt::format("{}{}{}{}{}{}", one_of({"", "", "", "<", ">", "^", "*<", "0>", "é^", "<<"}),
                       one_of({"", "", "", "", "+", "-", " "}), one_of({"", "", "", "#"}),
                       one_of({"", "", "0"}), one_of({"", "", "1", "8", "13", "250", "1000"}),
                       one_of({"", "", "d", "x", "X", "s", "f", ".0f", ".1f", ".2f", ".3f", ".8f",
                               ".9f", ".2", "e", "b"}));
  }

 private:
  double unsigned_real() {
    switch (below(6)) {
      case 0: return std::bit_cast<double>(random_());
      case 1: return std::ldexp(static_cast<double>(random_()), below(90) - 88);
      case 2: return std::ldexp(below(4096), below(80) - 30);  // ties, zero and powers of two
      case 3: return std::pow(10.0, below(26) - 8);
      default: return static_cast<double>(bits()) / std::pow(10.0, below(12));
    }
  }

  std::mt19937_64 random_{20'261'226};
};

// Renders one argument at a time by one format.
class formatter {
 public:
  explicit formatter(const std::string& format) : format_(format), site_({.format = format}) {}

  template <class Value>
  void compare(Value value) {
    std::string expected;
    try {
      expected = fmt::format(fmt::runtime(format_), value);
    } catch (const fmt::format_error&) {
      expected = fmt::format("{}[format error: ", value);
    }
    sotto::detail::buffer out;
    sotto::detail::append_message(out, site_.plan(), item(role::argument, value));
    if (expected.ends_with(": ") ? out.view().starts_with(expected) : out.view() == expected)
      return;
    FAIL(format_ << " gave " << out.view() << " for " << expected);
  }

 private:
  std::string format_;
  sotto::detail::prepared_site site_;
};

constexpr int rounds = 20'000;

}  // namespace

TEST_CASE("floats and doubles have fmt's shortest digits") {
  generator random;
  formatter plain("{}");
  for (int round = 0; round < rounds; ++round) {
    plain.compare(random.real());
    plain.compare(static_cast<float>(random.real()));
  }
  CHECK(message("{} {}", item(role::argument, 0.1 + 0.2) + item(role::argument, 12.3F)) ==
        "0.30000000000000004 12.3");
}

TEST_CASE("a specification gives fmt's text, or an error where fmt gives one") {
  generator random;
  for (int round = 0; round < rounds / 8; ++round) {
    formatter shaped("{:" + random.spec() + "}");
    shaped.compare(random.bits());
    shaped.compare(static_cast<std::int64_t>(random.bits() * (random.below(2) == 0 ? 1 : ~0ULL)));
    shaped.compare(std::string_view(random.one_of({"", "word", "two words", "é漢", "a\"\t"})));
    shaped.compare(static_cast<float>(random.real()));
    for (int i = 0; i < 3; ++i) shaped.compare(random.real());
    if (round % 4 == 0) shaped.compare('c');
    if (round % 4 == 1) shaped.compare(true);
  }
  CHECK(message("{:08.2f}", item(role::argument, -2.125)) == "-0002.12");
}

TEST_CASE("a float widens exactly") {
  using limits = std::numeric_limits<float>;
  for (const float number : {0.0F, -0.0F, 1.5F, -1e-40F, limits::denorm_min(), limits::min(),
                             limits::max(), -limits::infinity()}) {
    CHECK(sotto::detail::widen(std::bit_cast<std::uint32_t>(number)).all ==
          std::bit_cast<std::uint64_t>(static_cast<double>(number)));
  }
}

TEST_CASE("a whole number that is floating-point keeps its point in JSON") {
  CHECK_THAT(
      line("json", {}, field("a", 12.0) + field("b", -0.0F) + field("c", 1e20) + field("d", 12)),
      support::ContainsSubstring(R"({"a":12.0,"b":-0.0,"c":1e+20,"d":12})"));
}

// Every trap is on where the system has them, and any flag that sotto raises fails the check.
CHILD_SCENARIO(logs_in_a_strict_float_state) {
  using limits = std::numeric_limits<double>;
  const std::array numbers{limits::quiet_NaN(), limits::signaling_NaN(), 0.30000000000000004, 0.1,
                           5e-324};
  const float narrow = std::numeric_limits<float>::signaling_NaN();
  std::fesetround(std::stoi(args.at(0)));
  std::feclearexcept(FE_ALL_EXCEPT);
#ifdef __GLIBC__
  feenableexcept(FE_ALL_EXCEPT);
#endif
  for (const double number : numbers) {
    SOTTO_INFO("{} {:.2f} {:.1e} ", number, number, number).with("k", number) << number;
    sotto::flush();
  }
  SOTTO_INFO("{} {:.1f} ", narrow, narrow) << narrow;
  sotto::flush();
  SOTTO_CHECK_EQ(std::fetestexcept(FE_ALL_EXCEPT), 0);
  SOTTO_CHECK_EQ(std::fegetround(), std::stoi(args.at(0)));
}

TEST_CASE("the host's floating-point traps, rounding and flags neither matter nor change") {
  const support::scratch_folder folder;
  const auto child = support::run_scenario(
      "logs_in_a_strict_float_state", {.env = {{"SOTTO_MODE", support::each_mode_name()},
                                               {"SOTTO_FORMAT", "{message} {fields}"},
                                               {"SOTTO_RECORD", "info"},
                                               {"SOTTO_RECORD_FILE", folder / "recording"}},
                                       .args = {std::to_string(GENERATE(FE_UPWARD, FE_DOWNWARD))}});
  CAPTURE(child);
  CHECK(child.status == 0);
  CHECK(child.err ==
        "nan nan nan nan k=nan\n"
        "nan nan nan nan k=nan\n"
        "0.30000000000000004 0.30 3.0e-01 0.3 k=0.30000000000000004\n"
        "0.1 0.10 1.0e-01 0.1 k=0.1\n"
        "5e-324 0.00 4.9e-324 4.94066e-324 k=5e-324\n"
        "nan nan nan \n");
}

TEST_CASE("only {:L} follows the global locale, which may change after a flush") {
  struct grouped : std::numpunct<char> {
    char do_thousands_sep() const override { return '_'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const support::quiet_console quiet(support::each_mode());
  sotto::capture captured({.format = "{message}"});
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new grouped));
  SOTTO_INFO("{:L} {} {:8}", 1234567, 1234567, 1234567);
  sotto::flush();
  std::locale::global(before);
  SOTTO_INFO("{:L}", 1234567);
  CHECK(captured.text() == "1_234_567 1234567  1234567\n1234567\n");
}

TEST_CASE("sotto's own messages hold any integer, and texts that are empty") {
  CHECK(sotto::detail::concat({INT64_MIN, " ", -1, std::string_view(), " ", 0, "", " ",
                               INT64_MAX}) == "-9223372036854775808 -1 0 9223372036854775807");
}

// The encoders take two sites with one hash for the same site.
TEST_CASE("texts that differ little have different hashes, which spread over a small table") {
  std::vector<std::uint64_t> hashes;
  for (int i = 0; i < 20'000; ++i) {
    for (const char* format : {"{}", "/api/{}", "{:07}/{:04}/long/enough.py"})
      hashes.push_back(sotto::detail::hash_text(fmt::format(fmt::runtime(format), i, i % 7)));
  }
  for (std::size_t size = 0; size < 100; ++size)
    hashes.push_back(sotto::detail::hash_text(std::string(size, '\0')));
  std::vector<int> buckets(512);
  for (const std::uint64_t hash : hashes) ++buckets[hash % buckets.size()];
  CHECK(*std::max_element(buckets.begin(), buckets.end()) < 180);  // The mean is 117.
  std::sort(hashes.begin(), hashes.end());
  CHECK(std::adjacent_find(hashes.begin(), hashes.end()) == hashes.end());
}
