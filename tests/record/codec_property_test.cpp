// Random values come out of a record exactly as fmt and std::ostream print them.
#include <fmt/format.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <limits>
#include <random>
#include <sotto/capture.hpp>
#include <sotto/log.hpp>
#include <sstream>

#include "support/session.hpp"
#include "support/support.hpp"

namespace {

struct point {
  int x = 0;
  int y = 0;
};
std::ostream& operator<<(std::ostream& stream, point p) { return stream << p.x << ',' << p.y; }

// Changes the stream for the operands after it, as careless operators do.
struct leaves_hex_on {};
std::ostream& operator<<(std::ostream& stream, leaves_hex_on) { return stream << std::hex; }

enum numbered { first, second };

}  // namespace

template <>
struct fmt::formatter<point> : fmt::formatter<int> {
  auto format(point p, fmt::format_context& context) const {
    return fmt::formatter<int>::format(p.x ^ p.y, context);
  }
};

namespace {

using support::texts;

// Favours the values at which encodings and formatters change their ways.
class generator {
 public:
  int below(int limit) { return static_cast<int>(random_() % static_cast<unsigned>(limit)); }

  template <class T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[random_() % choices.size()];
  }

  template <class T>
  T integer() {
    using limits = std::numeric_limits<T>;
    if (below(4) == 0) return one_of<T>({limits::min(), limits::max(), T{0}, static_cast<T>(-1)});
    return static_cast<T>(static_cast<std::int64_t>(random_()) >> below(64));
  }

  template <class T>
  T few_decimals() {
    return static_cast<T>(integer<std::int64_t>()) / one_of<T>({1, 10, 1000, 1e6, 1e7});
  }

  template <class T>
  T real() {
    using limits = std::numeric_limits<T>;
    switch (below(5)) {
      case 0:
        return one_of<T>({T{0}, -T{0}, limits::infinity(), -limits::infinity(), limits::quiet_NaN(),
                          limits::epsilon(), T{100000}, T{999999.5}, T{1000000}, T{1} / 10000});
      case 1: return static_cast<T>(std::bit_cast<float>(static_cast<std::uint32_t>(random_())));
      case 2: return static_cast<T>(integer<short>()) / 8;
      case 3:  // few decimals, or the nearest value to that
        return std::nextafter(few_decimals<T>(), below(2) == 0 ? limits::max() : T{0});
      default: return few_decimals<T>();
    }
  }

  std::string bytes() {
    std::string text(length(), ' ');
    for (char& byte : text) byte = static_cast<char>(random_());
    return text;
  }

  std::string word() {
    std::string text;
    for (int i = below(8); i > 0; --i) text += one_of({"a", "Z", " ", "{", "}", "%", "é", "漢"});
    return text;
  }

  const void* address() { return reinterpret_cast<const void*>(integer<std::uintptr_t>()); }

 private:
  std::size_t length() {
    return static_cast<std::size_t>(below(one_of({2, 9, 40, 40, 70, 300, 600, 5000})));
  }

  std::mt19937_64 random_{19'700'101};
};

// One value of every kind.
struct values {
  generator& random;
  bool flag = random.below(2) == 0;
  char letter = static_cast<char>(' ' + random.below(95));
  signed char i8 = random.integer<signed char>();
  unsigned char u8 = random.integer<unsigned char>();
  short i16 = random.integer<short>();
  unsigned short u16 = random.integer<unsigned short>();
  int i32 = random.integer<int>();
  unsigned u32 = random.integer<unsigned>();
  long ilong = random.integer<long>();
  long long i64 = random.integer<long long>();
  unsigned long long u64 = random.integer<unsigned long long>();
  float f32 = random.real<float>();
  double f64 = random.real<double>();
  long double f80 = random.real<long double>();
  const void* address = random.address();
  std::string bytes = random.bytes();
  std::string word = random.word();
  std::string_view view = bytes;
  const char* c_string = word.c_str();
  char array[16] = "in\0visible";
  int width = random.below(20);
  point where{random.integer<int>(), random.integer<int>()};
};

// The closing '|' keeps a value's own last newline in the message.
#define BOTH_FORMAT(text, ...)       \
  SOTTO_INFO(text "|", __VA_ARGS__); \
  expected.push_back(fmt::format(text "|", __VA_ARGS__))

#define BOTH_STREAM(...)                   \
  {                                        \
    SOTTO_LOG(INFO) << __VA_ARGS__ << '|'; \
    std::ostringstream stream;             \
    stream << __VA_ARGS__ << '|';          \
    expected.push_back(stream.str());      \
  }

void log_with_formats(const values& v, texts& expected) {
  BOTH_FORMAT("{} {} {} {} {} {}", v.flag, v.letter, v.i8, v.u8, v.i16, v.u16);
  BOTH_FORMAT("{}{}{}{}{}", v.i32, v.u32, v.ilong, v.i64, v.u64);
  BOTH_FORMAT("{} {} {} {}", v.f32, v.f64, v.f80, v.address);
  BOTH_FORMAT("{}/{}/{}/{}/{}", v.bytes, v.view, v.c_string, v.array, "literal");
  BOTH_FORMAT("{:d} {:x} {:#b} {:+} {:o} {:c}", v.flag, v.letter, v.i8, v.i16, v.u32, v.width + 65);
  BOTH_FORMAT("{:#x} {:*^30} {:020} {: }", v.i32, v.u64, v.i64, v.ilong);
  BOTH_FORMAT("{:.3f} {:e} {:12.4G} {:a} {:+.9}", v.f64, v.f32, v.f80, v.f64, v.f32);
  BOTH_FORMAT("{:>12} {:.3} {:é<9} {:>20}", v.word, v.c_string, v.word, v.address);
  BOTH_FORMAT("{:p}", v.c_string);
  BOTH_FORMAT("{2} {0} {2:x} {1}", v.word, v.f64, v.u16);
  BOTH_FORMAT("{:{}} {:.{}f} {}", v.i32, v.width, v.f64, v.width, v.flag);
  BOTH_FORMAT("{{{}}} }}{{ {{}} {:}", v.i32, v.word);
  BOTH_FORMAT("{}", v.i32, v.bytes);
  BOTH_FORMAT("{} {:#x} {}", v.word, v.where, v.f32);
  BOTH_FORMAT("{b} {a:>5}", fmt::arg("a", v.i16), fmt::arg("b", v.word));
  BOTH_FORMAT("{} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {} {}", v.flag, v.letter, v.i8, v.u8,
              v.i16, v.u16, v.i32, v.u32, v.ilong, v.i64, v.u64, v.f32, v.f64, v.f80, v.address,
              v.bytes, v.word, nullptr);
}

void log_with_streams(const values& v, texts& expected) {
  using manipulator = std::ios_base& (*)(std::ios_base&);
  const auto style = v.random.one_of<manipulator>(
      {std::hex, std::oct, std::boolalpha, std::showpos, std::fixed, std::scientific, std::left,
       std::showpoint, std::uppercase, std::hexfloat, std::internal});

  BOTH_STREAM(v.flag << v.letter << v.i8 << v.u8 << ' ' << v.i16 << ' ' << v.u16);
  BOTH_STREAM(v.i32 << ' ' << v.u32 << ' ' << v.ilong << ' ' << v.i64 << ' ' << v.u64);
  BOTH_STREAM(v.f32 << ' ' << v.f64 << ' ' << v.f80);
  BOTH_STREAM(v.address << ' ' << &v.i32 << ' ' << static_cast<void*>(nullptr) << ' ' << nullptr);
  BOTH_STREAM(v.bytes << v.view << v.c_string << v.array << "{literal}");
  BOTH_STREAM(reinterpret_cast<const unsigned char*>(v.c_string)
              << reinterpret_cast<const signed char*>(v.c_string));
  BOTH_STREAM(v.i32 << v.where << v.f64 << second << v.where << v.word);
  BOTH_STREAM(v.i32 << style << ' ' << v.i16 << ' ' << v.f64 << ' ' << v.flag << ' ' << v.u64);
  BOTH_STREAM(v.i16 << ' ' << v.f64 << ' ' << v.flag);
  BOTH_STREAM(std::setw(v.width) << std::setfill('*') << v.word << v.i32 << std::setw(9) << v.u8);
  BOTH_STREAM(v.f64 << std::setprecision(v.width) << ' ' << v.f64 << std::setw(12) << v.i16);
  BOTH_STREAM(v.u32 << leaves_hex_on{} << ' ' << v.u32);
  BOTH_STREAM(v.u32 << std::endl << std::quoted(v.word) << std::flush << v.f32);
}

constexpr int rounds = 200;

TEST_CASE("a message is what fmt or std::ostream would have printed") {
  const auto log_values = GENERATE(&log_with_formats, &log_with_streams);
  support::session log(support::each_mode());
  generator random;
  texts expected;
  for (int round = 0; round < rounds; ++round) log_values(values{random}, expected);
  const texts messages = log.take();
  REQUIRE(messages.size() == expected.size());
  for (std::size_t i = 0; i < messages.size(); ++i) {
    CAPTURE(i % (messages.size() / rounds));
    REQUIRE(messages[i] == expected[i]);
  }
}

TEST_CASE("a format string, fields and operands share a record") {
  support::session log(support::each_mode());
  sotto::capture lines({.format = "{message}/{fields}"});
  SOTTO_INFO("{}+{:.1f}", 1, 2.0).with("k", 3).with("s", "t") << '=' << 3.0 << point{4, 5};
  CHECK_THAT(lines.text(), support::StartsWith("1+2.0=34,5/") && support::EndsWith("k=3 s=t\n"));
}

TEST_CASE("sync and async output are the same byte for byte, time aside") {
  const auto output_in = [&](sotto::delivery_mode mode) {
    support::session log(mode);
    sotto::capture lines({.format = "{level} {thread} {path}:{line} {function} {message}{fields}"});
    generator random;
    for (int round = 0; round < rounds / 4; ++round) {
      const values v{random};
      SOTTO_WARNING("{} {} {}", v.bytes, v.f32, v.where).with("i", v.i64).with(v.word, v.bytes);
      SOTTO_LOG(ERROR).with("f", v.f64).with("b", v.flag) << v.u8 << v.f80 << v.view << v.where;
    }
    return lines.text();
  };
  const std::string sync = output_in(sotto::delivery_mode::sync);
  CHECK(support::count(sync, "codec_property_test.cpp:") == rounds / 2);
  CHECK(sync == output_in(sotto::delivery_mode::async));
}

}  // namespace
