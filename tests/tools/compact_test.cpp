// The blocks of a compact log: what is decoded prints as what was encoded, whatever else is lost.
#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <random>
#include <sotto/detail/compact/encoder.hpp>
#include <sotto/detail/render/encoder.hpp>

#include "compact_decoder.hpp"
#include "tool.hpp"

using namespace sotto::detail;
using support::ContainsSubstring;

namespace {

// All that any format can show of a record.
std::string render(const resolved_record& record) {
  static encoder formats[] = {encoder("text"), encoder("otel"),
                              encoder("{pid} {thread_name} {path} {function} {channel}")};
  buffer out;
  for (encoder& each : formats) each.render(out, record);
  return std::string(out.view());
}

struct block {
  std::string bytes;
  lines records;
};

// Encodes random records.
class random_writer {
 public:
  explicit random_writer(unsigned seed) : random_(seed) {}

  compact::block_encoder& blocks() { return *encoder_; }

  block make_block(std::size_t count, std::size_t site_count = 20) {
    block made;
    while (made.records.size() < count && !encoder_->is_full()) {
      constexpr std::string_view formats[] = {"",
                                              "{} and {}",
                                              "{:.2f} {:>9.0f} {:.4f}",
                                              "{1} {0:.1f} {0}",
                                              "{:.{}f} {:.3f}",
                                              "{:+.1f}{:.3e}"};
      const std::size_t number = below(site_count);
      // As for a record that describes its own site, the address stays the same.
      origin_.assign({sotto::verbose(static_cast<int>(number % 3)), static_cast<int>(number),
                      "a/b.cc", "run", number % 2 ? "net" : "", formats[number % 6]});
      buffer items;
      if (below(4) == 0) append_item(items, item_role::context, std::string_view(text()));
      for (std::size_t i = below(4); i > 0; --i) add_value(items, item_role::argument, 0);
      for (std::size_t i = below(3); i > 0; --i) add_value(items, item_role::operand, 0);
      for (std::size_t i = below(3); i > 0; --i) add_field(items, 0);
      if (below(8) == 0) thread_ = {7, static_cast<std::uint32_t>(below(4)), below(2) ? "io" : ""};
      time_ += static_cast<std::int64_t>(below(1'000'000'000) >> below(30)) - 1000;
      const resolved_record record{origin_, thread_, time_, items.view()};
      encoder_->add(record);
      made.records.push_back(render(record));
    }
    const std::size_t expected_size = encoder_->size();
    buffer out;
    encoder_->finish(out);
    made.bytes = out.view();
    CHECK(out.size() <= expected_size + support::count(made.bytes, compact::marker));
    return made;
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }

  std::string text() {
    if (below(2) == 0) return fmt::format("/path/{}", below(1 + below(300)));
    std::string made;
    for (std::size_t i = below(below(20) == 0 ? 400 : 12); i > 0; --i)
      made += "\xf5\x9e\x01\0a\n"[below(5)];
    return made;
  }

  double number() {
    switch (below(4)) {
      case 0: return std::bit_cast<double>(random_());
      case 1: return static_cast<double>(below(4000)) / 64 - 1;   // has ties
      case 2: return static_cast<double>(below(100'000)) / 1000;  // has near ties
      default: return std::ldexp(static_cast<double>(random_()), -static_cast<int>(below(90)));
    }
  }

  void add_field(buffer& items, int depth) {
    append_item(items, item_role::key, std::string_view(below(2) ? "ms" : "user"));
    add_value(items, item_role::value, depth);
  }

  void add_value(buffer& items, item_role role, int depth) {
    const std::uint64_t bits = random_() >> below(64);
    switch (below(12)) {
      case 0: return append_item(items, role, bits % 2 == 0);
      case 1: return append_item(items, role, static_cast<char>(bits));
      case 2: return append_item(items, role, static_cast<std::int64_t>(below(2) ? bits : ~bits));
      case 3: return append_item(items, role, bits);
      case 4: return append_item(items, role, static_cast<float>(bits) / 3);
      case 5: return append_item(items, role, address{bits});
      case 6:
      case 7: return append_item(items, role, std::string_view(text()));
      case 8: return add_nested(items, role, depth, below(50) == 0 ? 40 : 0);
      default: return append_item(items, role, number());
    }
  }

  void add_nested(buffer& items, item_role role, int depth, int least_depth) {
    const auto kind = static_cast<nested_kind>(below(8));
    const std::size_t start = begin_nested(items, role, kind);
    if (kind == nested_kind::object || kind == nested_kind::wrapper)
      append_item(items, item_role::origin, std::string_view("order"));
    if (depth < least_depth) add_nested(items, item_role::value, depth + 1, least_depth);
    for (std::size_t i = below(4); i > 0; --i) {
      const bool has_keys = kind == nested_kind::object || kind == nested_kind::map;
      has_keys ? add_field(items, depth + 1) : add_value(items, item_role::value, depth + 1);
    }
    end_nested(items, start);
  }

  std::mt19937_64 random_;
  std::unique_ptr<compact::block_encoder> encoder_ = std::make_unique<compact::block_encoder>();
  prepared_site origin_;
  thread_label thread_{7, 7, "main"};
  std::int64_t time_ = 1'798'000'000'000'000'000;
};

struct reading {
  lines records;
  std::string problem;
};

reading decode(std::string_view bytes, std::size_t piece = SIZE_MAX,
               const sotto_tool::selection& chosen = {},
               std::size_t memory = sotto_tool::compact_tables::usual_memory) {
  sotto_tool::compact_decoder decoder(std::make_shared<sotto_tool::compact_tables>(chosen, memory));
  lines records;
  for (; !bytes.empty(); bytes.remove_prefix(std::min(piece, bytes.size()))) {
    decoder.feed(bytes.substr(0, piece));
    for (sotto_tool::entry each; decoder.next(each);) records.push_back(render(each.resolved()));
  }
  decoder.end_input();
  return {records, decoder.take_problem()};
}

block joined(const std::vector<block>& blocks, std::size_t left_out = SIZE_MAX) {
  block all;
  for (const block& each : blocks) {
    all.bytes += each.bytes;
    if (static_cast<std::size_t>(&each - blocks.data()) != left_out)
      all.records.insert(all.records.end(), each.records.begin(), each.records.end());
  }
  return all;
}

std::vector<block> small_blocks(std::size_t count) {
  random_writer writer(5);
  std::vector<block> blocks(count);
  for (block& each : blocks) each = writer.make_block(2, 3);
  return blocks;
}

void require_same(const lines& found, const lines& expected) {
  const auto [a, b] = std::mismatch(found.begin(), found.end(), expected.begin(), expected.end());
  if (a != found.end() && b != expected.end()) REQUIRE(*a == *b);
  REQUIRE(found.size() == expected.size());
}

}  // namespace

TEST_CASE("the blocks of writers that share a file decode to what each encoded") {
  const unsigned seed = GENERATE(1U, 2U);
  random_writer writers[] = {random_writer(seed), random_writer(seed + 100)};
  std::mt19937 random(seed);
  std::vector<block> blocks;
  for (int i = 0; i < 60; ++i) {
    random_writer& writer = writers[random() % 2];
    if (i == 40) writer.blocks().restart();
    blocks.push_back(writer.make_block(1 + random() % (i % 4 == 0 ? 300 : 3)));
  }
  const block all = joined(blocks);
  const auto [records, problem] = decode(all.bytes, seed == 1 ? 1 : 4097);
  CHECK(problem.empty());
  require_same(records, all.records);
}

TEST_CASE("tables that outgrow their memory lose nothing, or else say why") {
  std::vector<random_writer> writers;
  for (unsigned seed = 0; seed < 12; ++seed) writers.emplace_back(seed);
  std::mt19937 random(7);
  std::vector<block> blocks(150);
  for (block& each : blocks) each = writers[random() % 12].make_block(1 + random() % 10, 2);
  const block all = joined(blocks);
  const std::size_t memory = GENERATE(0U, 50'000U);
  const auto [records, problem] = decode(all.bytes, SIZE_MAX, {}, memory);
  CHECK(problem.empty());
  require_same(records, all.records);

  const std::string usual = std::filesystem::temp_directory_path();
  setenv("TMPDIR", "/dev/null", 1);
  const std::string without_a_file = decode(all.bytes, SIZE_MAX, {}, memory).problem;
  setenv("TMPDIR", usual.c_str(), 1);
  CHECK_THAT(without_a_file, ContainsSubstring("$TMPDIR or /tmp: Not a directory"));
}

TEST_CASE("a writer that fills its tables starts them afresh") {
  random_writer writer(3);
  std::vector<block> blocks;
  for (std::size_t count = 0; count < 6000; count += blocks.back().records.size())
    blocks.push_back(writer.make_block(SIZE_MAX, 100'000));
  const block all = joined(blocks);
  const auto [records, problem] = decode(all.bytes);
  CHECK(problem.empty());
  require_same(records, all.records);
}

TEST_CASE("once earlier blocks are forgotten, the later ones stand alone") {
  random_writer writer(4);
  for (int i = 0; i < 3; ++i) writer.make_block(100);
  CHECK_THAT(decode(writer.make_block(100).bytes).problem, ContainsSubstring("were lost"));
  writer.blocks().forget_earlier_blocks();
  const block alone = writer.make_block(100);
  require_same(decode(alone.bytes).records, alone.records);
}

TEST_CASE("a flipped byte costs one block, and is named") {
  const auto blocks = small_blocks(6);
  const std::string whole = joined(blocks).bytes;
  std::mt19937 random(1);
  std::size_t at = 0;
  for (std::size_t index = 0; index < blocks.size(); ++index) {
    const lines others = joined(blocks, index).records;
    for (const std::size_t end = at + blocks[index].bytes.size(); at < end; ++at) {
      std::string bytes = whole;
      bytes[at] = static_cast<char>(bytes[at] ^ 1 << random() % 8);
      const auto [records, problem] = decode(bytes);
      CAPTURE(at);
      REQUIRE_THAT(problem, support::StartsWith("at byte "));
      require_same(records, others);
    }
  }
}

TEST_CASE("a block that is cut anywhere costs only itself, whatever follows") {
  auto blocks = small_blocks(4);
  const lines others = joined(blocks, 1).records;
  while (blocks[1].bytes.size() > 1) {
    blocks[1].bytes.pop_back();
    const auto [records, problem] = decode(joined(blocks).bytes);
    CAPTURE(blocks[1].bytes.size());
    REQUIRE_FALSE(problem.empty());
    require_same(records, others);
    require_same(decode(blocks[0].bytes + blocks[1].bytes).records, blocks[0].records);
  }
}

TEST_CASE("wide damage never yields a wrong record") {
  auto blocks = small_blocks(40);
  lines all = joined(blocks).records;
  blocks.erase(blocks.begin(), blocks.begin() + 3);
  auto [records, problem] = decode(joined(blocks).bytes);
  CHECK_THAT(problem, ContainsSubstring("definitions that were lost"));
  std::sort(all.begin(), all.end());
  std::sort(records.begin(), records.end());
  CHECK(std::includes(all.begin(), all.end(), records.begin(), records.end()));
}

TEST_CASE("a block in a logged text stays text, even if the block around it is cut") {
  const std::string inner = small_blocks(1)[0].bytes;
  const auto blocks = std::make_unique<compact::block_encoder>();
  buffer items;
  append_item(items, item_role::operand, std::string_view(inner + "more"));
  blocks->add({prepared_site(site{}), thread_label(), 0, items.view()});
  buffer out;
  blocks->finish(out);
  CHECK(decode(out.view()).records.size() == 1);
  CHECK(decode(out.view().substr(0, out.size() - 2)).records.empty());
  CHECK(decode(out.view(10)).records.empty());
}

TEST_CASE("a block that the reader cannot take is refused with the cause") {
  using namespace std::string_literals;
  const auto [bytes, cause] = GENERATE(table<std::string, std::string>({
      {"\xf5\x9e\x01....\xff\xff\xff\xff\x0f"s, "256 MiB"},
      {"\xf5\x9e\x01....\xff\xff\xff\xff\xff"s, "256 MiB"},
      {"\xf5\x9e\x02....\x01x"s, "format version is 2"},
      {"\xf5\x9e\x81....\x01x"s, "another byte order"},
  }));
  CHECK_THAT(decode(bytes).problem, ContainsSubstring(cause));
}

TEST_CASE("blocks before a time are passed over, but their definitions are kept") {
  random_writer writer(6);
  std::vector<block> blocks(10);
  for (block& each : blocks) each = writer.make_block(50);
  const block all = joined(blocks);
  sotto_tool::compact_decoder decoder;
  decoder.feed(all.bytes);
  std::vector<std::int64_t> times;
  for (sotto_tool::entry each; decoder.next(each);) times.push_back(each.time);

  const sotto_tool::selection chosen{.since = times.at(320), .until = times.at(420)};
  lines expected;
  for (std::size_t i = 0; i < times.size(); ++i) {
    if (chosen.wants_time(times[i])) expected.push_back(all.records[i]);
  }
  require_same(decode(all.bytes, SIZE_MAX, chosen).records, expected);
}
