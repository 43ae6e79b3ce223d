// Each kind of value, in each position where a macro takes one.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <sotto/call_trace.hpp>
#include <sotto/describe.hpp>
#include <sotto/log.hpp>
#include <span>
#include <stdexcept>
#include <version>

#ifdef __cpp_lib_format
#include <format>
#endif
#if __has_include(<nlohmann/json.hpp>) && __has_include(<eigen3/Eigen/Core>)
#include <eigen3/Eigen/Core>
#include <nlohmann/json.hpp>
#define HAS_LIBRARIES
#endif

#include "support/session.hpp"
#include "support/support.hpp"

namespace kinds {

// Each type prints "text", unless it is made to throw or to be null.
enum class behaviour { prints, throws, is_null };

template <int Kind>
struct sample {
  behaviour does;

  const char* text() const {
    if (does == behaviour::throws) throw std::runtime_error("no");
    return does == behaviour::is_null ? nullptr : "text";
  }
};

struct to_view : sample<0> {
  operator std::string_view() const { return text(); }  // NOLINT(*-explicit-constructor)
};
struct to_pointer : sample<1> {
  operator const char*() const { return text(); }  // NOLINT(*-explicit-constructor)
};
struct to_string : sample<2> {
  operator std::string() const { return text(); }  // NOLINT(*-explicit-constructor)
};

using streamed = sample<3>;
std::ostream& operator<<(std::ostream& stream, const streamed& value) {
  return stream << value.text();
}

using formatted = sample<4>;
using std_formatted = sample<5>;
using streamed_at_file_scope = sample<6>;
using streamed_in_unnamed_namespace = sample<7>;
using streamed_in_other_namespace = sample<8>;

enum class unnamed { value };
int format_as(unnamed) { throw std::runtime_error("no"); }

struct point {
  int x;
};
std::ostream& operator<<(std::ostream& stream, const point& value) { return stream << value.x; }

struct __attribute__((packed)) packet {
  char kind = 'k';
  int number = 7;
  const char* text = "text";
  point place{3};
  unsigned bits : 3 = 5;
};

// It equals nothing, so that a check fails on any value.
struct other {
  friend bool operator==(const auto&, other) { return false; }
};

// Is described as an object whose one member is what `add` gives it.
template <class Add>
struct holder {
  Add add;
};
template <class Add>
auto sotto_describe(const holder<Add>& value) {
  return value.add(sotto::object("", "{}"));
}
template <class Add>
holder<Add> with_member(Add add) {
  return {add};
}

}  // namespace kinds

template <>
struct fmt::formatter<kinds::formatted> : fmt::formatter<const char*> {
  auto format(kinds::formatted value, format_context& context) const {
    return formatter<const char*>::format(value.text(), context);
  }
};

#ifdef __cpp_lib_format
template <>
struct std::formatter<kinds::std_formatted> : std::formatter<const char*> {
  auto format(kinds::std_formatted value, auto& context) const {
    return formatter<const char*>::format(value.text(), context);
  }
};

// fmt's formatter comes first.
template <>
struct std::formatter<kinds::formatted> : std::formatter<int> {
  auto format(kinds::formatted, auto& context) const { return formatter<int>::format(0, context); }
};
#endif

static std::ostream& operator<<(std::ostream& stream, kinds::streamed_at_file_scope value) {
  return stream << value.text();
}

namespace other_namespace {
std::ostream& operator<<(std::ostream& stream, kinds::streamed_in_other_namespace value) {
  return stream << value.text();
}
void log_before_null() {
  const char* const null = nullptr;
  SOTTO_INFO() << kinds::streamed_in_other_namespace{} << null << " lost";
}
}  // namespace other_namespace

namespace {

using kinds::behaviour;
using support::texts;

std::ostream& operator<<(std::ostream& stream, kinds::streamed_in_unnamed_namespace value) {
  return stream << value.text();
}

// Reads back the last record: its context, its message, and its first field unless that is "us".
class last_record {
 public:
  // Checks that it has `text` between `before` and `after`.
  void expect(const char* position, const std::string& text, const char* before = "",
              const char* after = "") {
    sotto::flush();
    CAPTURE(position);
    CHECK(std::exchange(text_, "nothing") == before + text + after);
  }

 private:
  support::session session_{support::each_mode()};
  std::string text_;
  sotto::sink_handle sink_ = sotto::add_sink([this](const sotto::record& record) {
    text_ = std::string(record.context).append(record.message);
    if (record.fields.empty() || record.fields[0].key == "us") return;
    std::visit([this](const auto& plain) { text_ += fmt::to_string(plain); },
               record.fields[0].value);
  });
};

// The positions are macros, since a packed member or a bit-field is no longer one in a parameter.
#define ARGUMENT(value, text) \
  SOTTO_INFO("{}", value);    \
  log.expect("argument", text);
#define OPERAND(value, text)      \
  SOTTO_INFO() << (value) << '.'; \
  log.expect("operand", text, "", ".");
#define FIELD(value, text)       \
  SOTTO_INFO().with("k", value); \
  log.expect("field", text);
#define SCOPE(value, text)                       \
  {                                              \
    const sotto::scoped_field field("k", value); \
    SOTTO_INFO();                                \
  }                                              \
  log.expect("scoped field", text);              \
  {                                              \
    SOTTO_CONTEXT("{}", value);                  \
    SOTTO_INFO();                                \
  }                                              \
  log.expect("context", text);
#define MEMBER(value, text)                                                                 \
  SOTTO_INFO() << kinds::with_member([&](auto object) { return object.with("k", value); }); \
  log.expect("member", text);
#define FAILED_CHECK(value, text)                                                         \
  try {                                                                                   \
    const kinds::other it;                                                                \
    SOTTO_CHECK_EQ(value, it);                                                            \
  } catch (const sotto::fatal_error&) {                                                   \
    log.expect("check", text, "Check failed: " #value " == it (", " vs. <unprintable>)"); \
    ++stops;                                                                              \
  }                                                                                       \
  CHECK(std::exchange(stops, 0) == 1);
#define CALL_TRACE(value, text)                 \
  { SOTTO_CALL_TRACE(call, INFO, "f", value); } \
  log.expect("call trace", text, "f(", ") -> no reply");

// `<<` takes what std::ostream takes, so some kinds are no operands. A call trace quotes strings.
#define BESIDES_OPERANDS(value, text, traced) \
  {                                           \
    INFO(#value);                             \
    int stops = 0;                            \
    ARGUMENT(value, text)                     \
    FIELD(value, text)                        \
    SCOPE(value, text)                        \
    MEMBER(value, text)                       \
    FAILED_CHECK(value, text)                 \
    CALL_TRACE(value, traced)                 \
  }
#define EVERYWHERE(value, text, traced) \
  BESIDES_OPERANDS(value, text, traced) \
  OPERAND(value, text)

TEST_CASE("packed members, bit-fields and views print in each position") {
  last_record log;
  kinds::packet packet;
  const int numbers[]{1, 2};
  const std::span<const int> span(numbers);
  const std::string_view view("text!", 4);
  EVERYWHERE(packet.number, "7", "7")
  EVERYWHERE(packet.bits, "5", "5")
  EVERYWHERE(view, "text", "\"text\"")
  BESIDES_OPERANDS(span, "[1, 2]", "[1, 2]")

  // A scope or an object would have to refer to a struct, and a check does not read a pointer.
  int stops = 0;
  ARGUMENT(packet.place, "3")
  OPERAND(packet.place, "3")
  FIELD(packet.place, "3")
  FAILED_CHECK(packet.place, "3")
  CALL_TRACE(packet.place, "3")
  for (const std::string text : {"text", "(null)"}) {
    ARGUMENT(packet.text, text)
    ARGUMENT(fmt::arg("name", +packet.text), text)
    OPERAND(packet.text, text)
    FIELD(packet.text, text)
    SCOPE(packet.text, text)
    MEMBER(packet.text, text)
    CALL_TRACE(packet.text, packet.text ? "\"text\"" : "nullptr")
    packet.text = nullptr;
  }
}

TEST_CASE("a type with only a conversion, a << or a formatter prints in each position") {
  last_record log;
  const behaviour does = GENERATE(behaviour::prints, behaviour::throws);
  const std::string text = does == behaviour::prints ? "text" : "[exception: no]";
  const std::string quoted = does == behaviour::prints ? "\"text\"" : text;
  const kinds::to_view to_view{{does}};
  const kinds::to_pointer to_pointer{{does}};
  const kinds::to_string to_string{{does}};
  const kinds::streamed streamed{does};
  const kinds::formatted formatted{does};
  BESIDES_OPERANDS(to_view, text, quoted)
  EVERYWHERE(to_pointer, text, quoted)
  BESIDES_OPERANDS(to_string, text, quoted)
  EVERYWHERE(streamed, text, text)
  BESIDES_OPERANDS(formatted, text, text)
  OPERAND(kinds::streamed_at_file_scope{does}, text)
#ifdef __cpp_lib_format
  const kinds::std_formatted std_formatted{does};
  BESIDES_OPERANDS(std_formatted, text, text)
#else
  support::note_skipped("std::formatter: the standard library has no <format>");
#endif
}

TEST_CASE("a null that a type gives, and a format_as that throws, show in each position") {
  last_record log;
  const kinds::to_pointer to_pointer{{behaviour::is_null}};
  const kinds::streamed streamed{behaviour::is_null};
  const auto unnamed = kinds::unnamed::value;
  EVERYWHERE(to_pointer, "(null)", "\"(null)\"")
  EVERYWHERE(streamed, "(null)", "(null)")
  BESIDES_OPERANDS(unnamed, "[exception: no]", "[exception: no]")
}

#ifdef HAS_LIBRARIES
TEST_CASE("a JSON document and a matrix print by their << in each position") {
  last_record log;
  const nlohmann::json document = {{"id", 7}};
  Eigen::Matrix2i matrix;
  matrix << 1, 2, 3, 4;
  EVERYWHERE(document, R"({"id":7})", R"({"id":7})")
  EVERYWHERE(matrix, "1 2\n3 4", "1 2\n3 4")
  CHECK_THAT(OUTCOME(SOTTO_CHECK_EQ(document["id"], 8)), support::EndsWith("(7 vs. 8)"));
}

TEST_CASE("a container of JSON documents stays a container, so its secrets are hidden") {
  last_record log;
  sotto::configure({.redact = "password"});
  const std::map<std::string, nlohmann::json> form{{"id", 7}, {"password", "hunter2"}};
  const std::string text = R"({"id": 7, "password": [redacted]})";
  BESIDES_OPERANDS(form, text, text)
  const std::pair<std::string, nlohmann::json> entry{"password", "hunter2"};
  FIELD(entry, R"(("password", [redacted]))")
  sotto::configure({.redact = ""});
}
#else
TEST_CASE("a JSON document and a matrix print by their << in each position") {
  support::note_skipped("nlohmann/json or Eigen is not installed");
}
#endif

TEST_CASE("a null C string may follow an operator<< that is outside its type's namespace") {
  support::session log(support::each_mode());
  const char* const null = nullptr;
  SOTTO_INFO() << kinds::streamed_at_file_scope{} << null << ' ' << 1;
  SOTTO_INFO() << kinds::streamed_in_unnamed_namespace{} << null << ' ' << 1;
  other_namespace::log_before_null();
  CHECK(log.take() == texts{"text(null) 1", "text(null) 1", "text(null)..."});
}

TEST_CASE("a failed check shows numbers as they were compared") {
  const support::session log(support::each_mode());
  using support::EndsWith;
  CHECK_THAT(OUTCOME(SOTTO_CHECK_LE(0.1F, 0.1)), EndsWith("(0.10000000149011612 vs. 0.1)"));
  CHECK_THAT(OUTCOME(SOTTO_CHECK_NE(16777216.F, 16777217)),
             EndsWith(fmt::format("({0} vs. {0})", 16777216.F)));
  CHECK_THAT(OUTCOME(SOTTO_CHECK_NEAR(0.1, 0.1F, 0)), EndsWith("(0.1 vs. 0.10000000149011612)"));
  CHECK_THAT(OUTCOME(SOTTO_CHECK_EQ(0.1F, 0.2F)), EndsWith("(0.1 vs. 0.2)"));
}

TEST_CASE("a check for null takes a packed member, and yields any other pointer itself") {
  const support::session log(support::each_mode());
  kinds::packet packet;
  const char* pointer = SOTTO_CHECK_NOTNULL(packet.text);
  const char*& same = SOTTO_DCHECK_NOTNULL(pointer);
  CHECK(&same == &pointer);
  CHECK(*SOTTO_DCHECK_NOTNULL(packet.text) == 't');
  packet.text = nullptr;
  CHECK(OUTCOME(SOTTO_CHECK_NOTNULL(packet.text)) == "Check failed: packet.text != nullptr");
}

TEST_CASE("a named argument may be of any kind that an unnamed one may") {
  last_record log;
  const auto described = kinds::with_member([](auto object) { return object.with("k", 7); });
  SOTTO_CONTEXT("{it:>2} ", fmt::arg("it", described));
  SOTTO_INFO("{it}", fmt::arg("it", kinds::streamed{}));
  log.expect("context and argument", " 7 text");
}

TEST_CASE("a context copies its named arguments") {
  last_record log;
  int number = 1;
  std::string name = "list";
  SOTTO_CONTEXT("{n} {sum} {list} {text}", fmt::arg("n", number), fmt::arg("sum", number + 1),
                fmt::arg(name.c_str(), std::vector{3}), fmt::arg("text", std::string(3, 'x')));
  number = 0;
  name = "gone";
  SOTTO_INFO();
  log.expect("context", fmt::format("{} 2 [3] xxx", number + 1));
}

}  // namespace
