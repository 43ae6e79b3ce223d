// The built-in texts of the standard's types, and what comes before them.
#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <fmt/std.h>

#include <atomic>
#include <sotto/call_trace.hpp>
#include <sotto/capture.hpp>
#include <sotto/log.hpp>
#if !defined(__clang__) || __clang_major__ >= 16
#include <ranges>
#endif

#include "fields.hpp"
#include "samples.hpp"
#include "support/support.hpp"

namespace {

using support::EndsWith;
using support::texts;

struct formatted_list : std::vector<int> {};
struct streamed_list : std::vector<int> {};
std::ostream& operator<<(std::ostream& stream, const streamed_list&) {
  return stream << "streamed";
}

struct lenient_list : std::vector<int> {};
struct parsed_late {};

enum class port { http };
int format_as(port) { return 80; }

struct mutable_only {};
std::ostream& operator<<(std::ostream& stream, mutable_only&) { return stream << "mutable"; }

struct endless {
  const endless* begin() const { return this; }
  const endless* end() const { return this + 1; }
};

}  // namespace

template <>
struct fmt::formatter<formatted_list> : fmt::formatter<int> {
  auto format(const formatted_list&, format_context& context) const {
    return fmt::format_to(context.out(), "formatted");
  }
};

template <>
struct fmt::formatter<lenient_list> {
  static constexpr auto parse(format_parse_context& context) {
    auto at = context.begin();
    while (at != context.end() && *at != '}') ++at;
    return at;
  }
  static auto format(const lenient_list&, format_context& context) {
    return fmt::format_to(context.out(), "lenient");
  }
};

template <>
struct fmt::formatter<parsed_late> {
  static auto parse(format_parse_context& context) { return context.begin(); }
  static auto format(parsed_late, format_context& context) {
    return fmt::format_to(context.out(), "late");
  }
};

template <>
struct fmt::formatter<std::pair<short, short>> {
  static constexpr auto parse(format_parse_context& context) { return context.begin(); }
  static auto format(std::pair<short, short> value, format_context& context) {
    return fmt::format_to(context.out(), "{}x{}", value.first, value.second);
  }
};

namespace {

TEST_CASE("standard types print as fmt prints them, whether or not a file has its headers") {
  const support::session log(support::each_mode());
  first_fields fields;
  texts expected;
  for_each_sample<long>([&](const auto& value) {
    expected.push_back(fmt::format("{}", value));
    CHECK(fields.of(value) == expected.back());
  });
  texts times;  // fmt 9 has local time for these, and no decimals.
  for_each_time<long>([&](const auto& value) { times.push_back(fields.of(value)); });
  CHECK(times == texts{"2023-11-14 22:13:20.025", "1969-12-31 23:59:59"});
  expected.insert(expected.end(), times.begin(), times.end());
  expected.emplace_back("1.25s");
  expected.push_back(fmt::format("[{}, ...]", fmt::join(std::vector<int>(1'000), ", ")));
  CHECK(fields.of(std::vector<long>(1'001)) == expected.back());
  log_samples_without_fmt_headers();
  CHECK(fields.take() == expected);
}

TEST_CASE("each of the other standard types has its text") {
  const support::session log(support::each_mode());
  first_fields fields;
  CHECK(fields.of(std::optional<std::string>("a")) == "optional(\"a\")");
  CHECK(fields.of(std::vector<std::optional<int>>{1, std::nullopt}) == "[optional(1), none]");
  CHECK(fields.of(std::vector{true, false}) == "[true, false]");
  CHECK(fields.of(std::vector{std::byte{7}}) == "[7]");
  CHECK(fields.of(std::vector<std::filesystem::path>{"/a"}) == "[\"/a\"]");
  CHECK(fields.of(std::make_error_code(std::errc::io_error)) == "generic:5");
  CHECK(fields.of(std::map<int, int>{}) == "{}");
  CHECK(fields.of(std::tuple<>()) == "()");
  CHECK(fields.of(endless{}) == std::string(16, '[') + "..." + std::string(16, ']'));
}

TEST_CASE("in JSON, containers keep their structure, and enums and all numbers are numbers") {
  const support::session log(support::each_mode());
  enum class colour : char { red = 2 };
  sotto::capture json({.format = "json"});
  SOTTO_INFO()
      .with("map", std::map<int, std::pair<colour, std::set<long double>>>{{1, {{}, {0.5L}}}})
      .with("enum", colour::red)
      .with("port", port::http)
      .with("byte", std::byte{7})
      .with("real", 12.0L)
      .with("atomic", std::atomic<short>(-3));
  CHECK_THAT(json.text(), EndsWith(R"({"map":{"1":[0,[0.5]]},"enum":2,"port":80,"byte":7,)"
                                   R"("real":12.0,"atomic":-3}})"
                                   "\n"));
#ifdef __SIZEOF_INT128__
  SOTTO_INFO().with("huge", __uint128_t{1} << 64);
  CHECK_THAT(json.text(), EndsWith("{\"huge\":18446744073709551616}}\n"));
#endif
}

TEST_CASE("wide and UTF-8 strings become UTF-8") {
  const support::session log(support::each_mode());
  first_fields fields;
  const wchar_t* const pointer = L"wide";
  const wchar_t* const null = nullptr;
  const char16_t unterminated[]{u'a', 0xd800};
  CHECK(fields.of(L"wide é€😀") == "wide é€😀");
  CHECK(fields.of(std::u16string(u"é€😀")) == "é€😀");
  CHECK(fields.of(std::u32string_view(U"😀\x110000")) == "😀\xef\xbf\xbd");
  CHECK(fields.of(std::u8string(u8"é")) == "é");
  CHECK(fields.of(unterminated) == "a\xef\xbf\xbd");
  CHECK(fields.of(pointer) == "wide");
  CHECK(fields.of(null) == "(null)");
  CHECK(fields.of(std::vector<std::wstring>{L"é"}) == "[\"é\"]");
}

TEST_CASE("the user's formatter, and then the user's <<, come before the built-in text") {
  const support::session log(support::each_mode());
  first_fields fields;
  CHECK(fields.of(formatted_list{}) == "formatted");
  CHECK(fields.of(lenient_list{}) == "lenient");
  CHECK_THAT(fields.of(std::vector<parsed_late>(1'001)), EndsWith("late, ...]"));
  CHECK(fields.of(streamed_list{}) == "streamed");
  CHECK(fields.of(std::vector<std::pair<short, short>>(2)) == "[0x0, 0x0]");
  CHECK(fields.of(std::vector<streamed_list>(1)) == "[streamed]");
  CHECK(fields.of(mutable_only{}) == "mutable");
}

TEST_CASE("checks and call traces show standard types") {
  support::session log(support::each_mode());
  const std::vector<double> list{0.1 + 0.2};
  const wchar_t* const pointer = L"a";
  CHECK_THAT(OUTCOME(SOTTO_CHECK_EQ(list, std::vector<double>()) << "why"),
             EndsWith("([0.30000000000000004] vs. []) why"));
  CHECK_THAT(OUTCOME(SOTTO_CHECK_EQ(std::optional(1), std::nullopt)),
             EndsWith("(optional(1) vs. none)"));
  CHECK_THAT(OUTCOME(SOTTO_CHECK_EQ(std::wstring(L"b"), pointer)), EndsWith("(b vs. a)"));
  CHECK_THAT(OUTCOME(SOTTO_CHECK_NE(pointer, pointer)), support::ContainsSubstring("(0x"));
  CHECK_THAT(OUTCOME(SOTTO_CHECK_EQ(std::filesystem::path("a"), "b")),
             support::ContainsSubstring("(\"a\" vs. "));
  log.take();
  SOTTO_CALL_TRACE(call, INFO, "f", std::vector{1, 2}, std::vector<char>(3), L"é");
  call.reply(std::optional(std::chrono::seconds(1)));
  CHECK(log.take() == texts{"f([1, 2], <3 bytes>, \"é\") -> optional(1s)"});
}

#if !defined(__clang__) || __clang_major__ >= 16
TEST_CASE("a view that filters prints, and an endless one is cut") {
  support::session log(support::each_mode());
  first_fields fields;
  const std::vector numbers{1, 2, 3, 4};
  const auto is_even = [](int n) { return n % 2 == 0; };
  SOTTO_INFO("{}", numbers | std::views::filter(is_even));
  CHECK(log.take() == texts{"[2, 4]"});
  CHECK(fields.of(numbers | std::views::filter(is_even)) == "[2, 4]");
  CHECK_THAT(fields.of(std::views::iota(0) | std::views::filter(is_even)), EndsWith("1998, ...]"));
}
#endif

}  // namespace
