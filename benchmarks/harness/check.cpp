// Checks a run's output: the files of a folder must hold every record exactly once, with glog's
// prefix (or in another format) and the exact message, and nothing else.
#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string_view>

#include "harness/cold.hpp"
#include "harness/command_line.hpp"
#include "harness/payload.hpp"

namespace bench {
namespace {

using std::string_view;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// The take functions remove what they name from the front of `text`, or return false.
bool take(string_view& text, string_view literal) {
  if (!text.starts_with(literal)) return false;
  text.remove_prefix(literal.size());
  return true;
}

bool take_digits(string_view& text) {
  const std::size_t before = text.size();
  while (!text.empty() && is_digit(text.front())) text.remove_prefix(1);
  return text.size() < before;
}

// A '9' in the shape stands for any digit.
bool take_shape(string_view& text, string_view shape) {
  const auto fits = [](char want, char have) {
    return want == '9' ? is_digit(have) : want == have;
  };
  if (!std::ranges::equal(shape, text.substr(0, shape.size()), fits)) return false;
  text.remove_prefix(shape.size());
  return true;
}

template <class Number>
bool take_number(string_view& text, Number value, auto... style) {
  std::array<char, 32> digits{};
  const char* end =
      std::to_chars(digits.data(), digits.data() + digits.size(), value, style...).ptr;
  return take(text, {digits.data(), end});
}

// The format's text, with the values in place of its `{}` and `{:.2f}`.
template <class... Values>
bool take_formatted(string_view& text, string_view format, const Values&... values) {
  const auto take_field = [&]<class Value>(const Value& value) {
    if (!take(text, format.substr(0, format.find('{')))) return false;
    format.remove_prefix(format.find('}') + 1);
    if constexpr (std::is_floating_point_v<Value>) {
      return take_number(text, value, std::chars_format::fixed, 2);
    } else if constexpr (std::is_integral_v<Value>) {
      return take_number(text, value);
    } else {
      return take(text, value);
    }
  };
  return (take_field(values) && ...) && take(text, format);
}

std::optional<string_view> message_of_text(string_view line) {
  if (!take_shape(line, "I99999999 99:99:99.999999 ")) return std::nullopt;
  while (line.starts_with(' ')) line.remove_prefix(1);  // some loggers pad the thread id
  if (take_digits(line) && take(line, " statements.hpp:") && take_digits(line) &&
      take(line, "] ")) {
    return line;
  }
  return std::nullopt;
}

struct quoting_format {
  string_view name;
  string_view start;  // a shape
  string_view message_key;
  string_view end;
};

constexpr std::array<quoting_format, 5> quoting_formats{{
    {"json", R"({"time":"9999-99-99T99:99:99.999999Z","level":"info")", R"(,"message":")", "}"},
    {"logfmt", "time=9999-99-99T99:99:99.999999Z level=info", R"( msg=")", ""},
    {"ecs", R"({"@timestamp":"9999-99-99T99:99:99.999999Z","log.level":"info")", R"(,"message":")",
     "}"},
    {"gcp", R"({"time":"9999-99-99T99:99:99.999999Z","severity":"INFO")", R"(,"message":")", "}"},
    {"otel",
     R"({"resourceLogs":[{"scopeLogs":[{"logRecords":[{"timeUnixNano":"9999999999999999999")",
     R"("severityText":"INFO","body":{"stringValue":")", R"("}}]}}]})"},
}};

std::optional<string_view> message_of(string_view line, string_view format_name) {
  const auto* format = std::ranges::find(quoting_formats, format_name, &quoting_format::name);
  if (format == quoting_formats.end()) return message_of_text(line);
  if (!take_shape(line, format->start) || !line.ends_with(format->end)) return std::nullopt;
  const auto start = line.find(format->message_key);
  if (start == string_view::npos) return std::nullopt;
  line.remove_prefix(start + format->message_key.size());
  return line.substr(0, line.find('"'));
}

bool is_glog_file_header(string_view line) {
  return line.starts_with("Log file created at: ") || line.starts_with("Running ") ||
         line.starts_with("Log line format: ");
}

class checker {
 public:
  explicit checker(const arguments& args)
      : kind_(args.text("message")),
        format_(args.text("format")),
        process_fields_(args.text("process_fields")),
        seen_(static_cast<std::size_t>(args.number("records"))) {}

  void read(const std::filesystem::path& path) {
    std::ifstream file(path);
    bool in_header = true;
    for (std::string line; std::getline(file, line);) {
      if (file.eof()) throw std::runtime_error("the last line is cut: " + line);
      in_header = in_header && is_glog_file_header(line);
      if (!in_header) check(line);
    }
  }

  void check_count() const {
    if (lines_ == seen_.size()) return;
    throw std::runtime_error("the log has " + std::to_string(lines_) + " lines, not " +
                             std::to_string(seen_.size()));
  }

 private:
  void check(const std::string& line) {
    const auto message = message_of(line, format_);
    if (!message) throw std::runtime_error("wrong prefix: " + line);
    const auto id = id_of(*message);
    if (!id) throw std::runtime_error("wrong message: " + line);
    if (*id >= seen_.size() || seen_[*id]) throw std::runtime_error("a line too many: " + line);
    seen_[*id] = true;
    ++lines_;
  }

  [[nodiscard]] bool is_order() const { return kind_ == "user_type" || kind_ == "described"; }

  [[nodiscard]] std::optional<std::size_t> id_of(string_view text) const {
    if (kind_ == "plain") {
      return text == "request served from the cache" ? std::optional(lines_) : std::nullopt;
    }
    if (kind_ == "service" || kind_ == "unique") {
      return is_next_of_service(text) ? std::optional(lines_) : std::nullopt;
    }
    if (kind_ == "in_context" && !take(text, "pass fold: ")) return std::nullopt;
    int id = 0;
    if (!take(text, is_order() ? "placed order " : "request ")) return std::nullopt;
    std::from_chars(text.data(), text.data() + text.size(), id);
    if (!take_number(text, id) || !take_rest(text, id) || !text.empty()) return std::nullopt;
    return static_cast<std::size_t>(id);
  }

  // One thread logs these, so they come in order.
  [[nodiscard]] bool is_next_of_service(string_view line) const {
    bool matches = false;
    const bool unique = kind_ == "unique";
    const auto expect = [&](const auto&... parts) { matches = take_formatted(line, parts...); };
    BENCH_SERVICE(expect, data_.requests, static_cast<int>(lines_), unique);
    return matches && line.empty();
  }

  [[nodiscard]] bool is_cold() const { return kind_.starts_with("cold"); }

  [[nodiscard]] string_view fields() const {
    if (kind_ == "under_field" || kind_ == "under_new_field") return " request=4711";
    const bool has_two = kind_.ends_with("through_logger") || kind_.ends_with("with_fields");
    return has_two ? " conn=7 user=ann" : "";
  }

  // Other formats have their fields outside the message.
  bool take_fields(string_view& text) const {
    return format_ != "text" || (take(text, process_fields_) && take(text, fields()));
  }

  bool take_rest(string_view& text, int id) const {
    if (kind_ == "long") return take(text, " sent ") && take(text, data_.body);
    if (is_order()) return take(text, " at ") && take_number(text, payload::millis(id));
    const double millis = kind_ == "computed" ? payload::computed(id) : payload::millis(id);
    if (!take(text, " took ") || !take_number(text, millis)) return false;
    if (kind_ == "numbers")
      return take(text, " ms, bytes: ") && take_number(text, payload::bytes(id));
    if (!take(text, " ms")) return false;
    if (is_cold() && !(take(text, " at ") && take_number(text, cold_statement_for(id))))
      return false;
    return take(text, " for ") && take(text, data_.path) && take_fields(text);
  }

  payload data_;
  std::string kind_;
  std::string format_;
  std::string process_fields_;  // as the text format prints them
  std::vector<bool> seen_;
  std::size_t lines_ = 0;
};

void check_folder(const arguments& args) {
  checker lines(args);
  for (const auto& entry : std::filesystem::directory_iterator(args.text("folder"))) {
    if (!entry.is_symlink()) lines.read(entry.path());
  }
  lines.check_count();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) { return bench::run_program(argc, argv, bench::check_folder); }
