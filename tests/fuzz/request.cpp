// The input is what a client sends to the control socket.
#include <cstdint>
#include <sotto/detail/output/control_protocol.hpp>

#include "require.hpp"

using namespace sotto::detail;

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view input(reinterpret_cast<const char*>(data), size);
  const control::request whole = control::parse_request(input);
  require(whole.error || size <= control::request_header_size + spec::size_limit,
          "nothing past the limit is kept");
  require(!whole.is_whole || !whole.error, "a whole request is a good one");

  bool was_refused = false;
  for (std::size_t length = 0; length < size; ++length) {
    const control::request part = control::parse_request(input.substr(0, length));
    require(!was_refused || (part.error && whole.error), "more bytes never mend a request");
    require(!whole.is_whole || (!part.is_whole && !part.error), "a good one may come in pieces");
    was_refused = part.error != nullptr;
  }
  if (!whole.is_whole) return 0;
  require(whole.action >= control::verb::get && whole.action <= control::verb::last,
          "the verb is known");
  require(whole.milliseconds <= control::longest_ms, "the time cannot overflow");
  require(whole.spec_text == input.substr(control::request_header_size), "the rest is the spec");
  const spec parsed(whole.spec_text);
  require(parsed.error().empty() == (parsed.error_count() == 0), "a bad spec has a message");
  return 0;
}
