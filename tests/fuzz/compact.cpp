// The input is a compact log. Its checksums are then mended, so that damage reaches the decoder.
#include <cstdint>
#include <sotto/detail/compact/encoder.hpp>
#include <sotto/detail/render/encoder.hpp>

#include "compact_decoder.hpp"
#include "require.hpp"

using namespace sotto::detail;

namespace {

void mend_checksums(std::string& bytes) {
  for (std::size_t at = 0; (at = bytes.find(compact::marker, at)) != std::string::npos; ++at) {
    if (bytes.size() - at < 10) return;
    const auto low = static_cast<unsigned char>(bytes[at + 7]);
    const auto high = static_cast<unsigned char>(bytes[at + 8]);
    const std::string_view body = std::string_view(bytes).substr(
        at + (low < 128 ? 8 : 9), low < 128 ? low : low - 128U + 128U * high);
    store(&bytes[at + 3], compact::checksum(body));
  }
}

// Padding lets a small file print a lot, which would only slow the search.
std::string as_json(std::string_view bytes, std::size_t piece, buffer* again = nullptr) {
  static encoder json("json");
  static compact::block_encoder blocks;
  sotto_tool::compact_decoder decoder;
  buffer lines;
  if (again) blocks.forget_earlier_blocks();
  for (std::size_t at = 0; at < bytes.size() && lines.size() < 100'000; at += piece) {
    decoder.feed(bytes.substr(at, piece));
    for (sotto_tool::entry record; lines.size() < 100'000 && decoder.next(record);) {
      json.render(lines, record.resolved());
      if (again) blocks.add(record.resolved());
      if (again && blocks.is_full()) blocks.finish(*again);
    }
  }
  if (again) blocks.finish(*again);
  return std::string(lines.view());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::string bytes(reinterpret_cast<const char*>(data), size);
  mend_checksums(bytes);
  buffer again;
  const std::string lines = as_json(bytes, size, &again);
  require(as_json(bytes, 3) == lines, "it makes no difference how the bytes arrive");
  require(as_json(again.view(), again.size()) == lines, "what is read can be written again");
  return 0;
}
