// The input is a log in text, json or logfmt.
#include <cstdint>
#include <sotto/detail/render/encoder.hpp>

#include "line_parser.hpp"
#include "require.hpp"

using namespace sotto::detail;

namespace {

std::string printed(std::string_view bytes, std::size_t piece, encoder& format) {
  sotto_tool::line_parser parser;
  buffer lines;
  const auto print_all = [&] {
    for (sotto_tool::entry record; parser.next(record);) format.render(lines, record.resolved());
  };
  for (std::size_t at = 0; at < bytes.size(); at += piece) {
    parser.feed(bytes.substr(at, piece));
    print_all();
  }
  parser.end_input();
  print_all();
  return std::string(lines.view());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static encoder json("json");
  static encoder text("text");
  const std::string_view bytes(reinterpret_cast<const char*>(data), size);
  const std::string as_json = printed(bytes, size, json);
  require(printed(bytes, 3, json) == as_json, "it makes no difference how the bytes arrive");
  require(printed(as_json, as_json.size(), json) == as_json, "json prints again as it was read");
  require(printed(bytes, size, text).find('\x1b') == std::string::npos, "logged text stays text");
  return 0;
}
