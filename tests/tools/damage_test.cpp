// Cut and corrupt recordings. The offsets are those of docs/internals/recording-format.md.
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <sotto/detail/record/ring.hpp>
#include <sotto/detail/render/encoder.hpp>

#include "recording_reader.hpp"
#include "tool.hpp"

using support::ContainsSubstring;

namespace {

constexpr std::size_t sites_start = 128;
constexpr std::size_t first_ring = sites_start + 8192;
constexpr std::size_t ring_stride = 16384;

template <class Value>
std::string patched(std::size_t offset, Value value,
                    std::string bytes = support::read_file(fixture())) {
  std::memcpy(&bytes.at(offset), &value, sizeof value);
  return bytes;
}

support::run_result dump_of(const std::string& bytes) {
  const support::scratch_folder folder;
  support::write_file(folder / "damaged", bytes);
  return sotto_command({"dump", folder / "damaged"});
}

struct reading {
  lines records;
  std::string problem;
};

reading read_in_memory(const std::string& bytes) {
  using namespace sotto::detail;
  sotto_tool::recording_reader reader(bytes);
  encoder json("json");
  lines records;
  reader.start_round(false);
  for (sotto_tool::entry record; reader.next(record);) {
    buffer line;
    json.render(line, record.resolved());
    records.emplace_back(line.view());
  }
  std::sort(records.begin(), records.end());
  return {records, reader.problem()};
}

}  // namespace

TEST_CASE("what is not a recording is refused with the cause") {
  const support::scratch_folder folder;
  support::write_file(folder / "empty", "");
  support::write_file(folder / "text", "I20260101 a log file\n");
  std::filesystem::create_directory(folder / "folder");
  const auto [name, cause] = GENERATE(table<std::string, std::string>({
      {"missing", "No such file or directory"},
      {"empty", "it is empty"},
      {"text", "it is not a sotto recording, or a log in the format text, json, logfmt or compact"},
      {"folder", "there is no log in it"},
  }));
  const auto dump = sotto_command({"dump", folder / name});
  CHECK(dump.status == 1);
  CHECK(dump.err == "sotto: " + folder / name + ": " + cause + "\n");
}

TEST_CASE("a header that cannot be used is refused with the cause") {
  const auto [bytes, cause] = GENERATE(table<std::string, std::string>({
      {patched(8, std::uint32_t{0}), "has not set it up"},
      {patched(8, std::uint32_t{3}), "format version is 3"},
      {patched(8, std::uint32_t{1} << 24), "another byte order"},
      {patched(24, UINT64_MAX - 7), "header is damaged"},
      {patched(32, std::uint64_t{0}), "header is damaged"},
      {patched(40, UINT64_MAX), "header is damaged"},
      {"SOTTOREC", "cut short"},
  }));
  const auto dump = dump_of(bytes);
  CHECK(dump.status == 1);
  CHECK(dump.out.empty());
  CHECK_THAT(dump.err, ContainsSubstring(cause));
}

TEST_CASE("damage costs only the records that it touches") {
  constexpr std::size_t first_record = first_ring + 64;
  const std::string whole = support::read_file(fixture());
  const auto [bytes, cause, lost,
              kept] = GENERATE_REF(table<std::string, std::string, std::string, std::string>({
      {whole.substr(0, first_record + 200), "cut short", "] last", "] arguments"},
      {whole.substr(0, first_ring + ring_stride + 10'000), "cut short", "lap 5", "lap 8"},
      {patched(first_ring, UINT64_MAX - 7), "ring's header", "] last", "lap 8"},
      {patched(first_ring + 8, std::uint64_t{1} << 40), "ring's header", "] last", "lap 8"},
      {patched(first_record, UINT32_MAX), "ring's records", "] last", "lap 8"},
      {patched(first_record + 4, std::uint32_t{999}), "site is missing", "] arguments", "] last"},
      {patched(first_record + 16, '\x0f'), "content is damaged", "] arguments", "] last"},
      {patched(sites_start, std::uint32_t{3}), "list of sites", "] last", "describes itself"},
  }));
  const auto dump = dump_of(bytes);
  CAPTURE(cause, dump);
  CHECK(dump.status == 1);
  CHECK(support::lines_of(dump.err).size() == 1);
  CHECK_THAT(dump.err, ContainsSubstring(cause));
  CHECK_THAT(dump.out, ContainsSubstring(kept) && !ContainsSubstring(lost));
}

TEST_CASE("a file cut anywhere gives only true records, and more of them the longer it is") {
  const std::string bytes = support::read_file(fixture());
  const lines all = read_in_memory(bytes).records;
  std::size_t most = 0;
  for (std::size_t size = 8; size < first_ring + 3 * ring_stride; size += 61) {
    const auto [records, problem] = read_in_memory(bytes.substr(0, size));
    CAPTURE(size);
    REQUIRE(problem == "it is cut short");
    REQUIRE(std::includes(all.begin(), all.end(), records.begin(), records.end()));
    REQUIRE(records.size() >= most);
    most = records.size();
  }
  CHECK(most == all.size());
}

TEST_CASE("random damage never yields a raw control byte") {
  const std::string whole = support::read_file(fixture(GENERATE("v1.sotto", "v2.sotto")));
  std::vector<std::size_t> in_use;
  for (std::size_t at = 0; at < whole.size(); ++at) {
    if (whole[at] != '\0' && whole[at] != 'x') in_use.insert(in_use.end(), {at, at + 1});
  }
  std::mt19937 random(1);
  int noticed = 0;
  for (int round = 0; round < 500; ++round) {
    std::string bytes = whole;
    for (int i = 0; i < 4; ++i)
      bytes[in_use[random() % in_use.size()]] = static_cast<char>(random());
    const auto [records, problem] = read_in_memory(bytes);
    noticed += problem.empty() ? 0 : 1;
    for (const std::string& line : records) {
      const auto is_control = [](unsigned char c) { return c < ' '; };
      if (std::any_of(line.begin(), line.end() - 1, is_control)) FAIL(round << ": " << line);
    }
  }
  CHECK(noticed > 100);
}

TEST_CASE("a format that would print gigabytes is refused") {
  using namespace sotto::detail;
  std::string format;
  for (int i = 0; i < 1500; ++i) format += "{0:65000}";
  buffer items;
  append_site(items, {.format = format});
  append_item(items, item_role::argument, true);

  std::string bytes = support::read_file(fixture());
  bytes.replace(first_ring + 64 + 16, items.size(), items.view());
  const record_header header{static_cast<std::uint32_t>(16 + items.size()), self_described, 0};
  const auto dump = dump_of(patched(first_ring, std::uint64_t{footprint(items.size())},
                                    patched(first_ring + 64, header, bytes)));
  CHECK(dump.status == 1);
  CHECK(dump.out.size() < 10'000);
  CHECK_THAT(dump.err, ContainsSubstring("larger than 64 MiB"));
}

TEST_CASE("a recording too large for the memory at hand is refused with the cause") {
  if (support::any_sanitizer_is_on() || support::is_emulated())
    return support::note_skipped("sanitizers and emulators need all the address space");
  constexpr std::uint64_t gibibyte = 1 << 30;
  const support::scratch_folder folder;
  support::write_file(folder / "large", patched(first_ring, gibibyte, patched(32, gibibyte)));
  std::filesystem::resize_file(folder / "large", first_ring + 64 + gibibyte);
  const auto dump = support::run({"sh", "-c", R"(ulimit -v 500000 && exec "$0" dump "$1")",
                                  support::built("tools/sotto"), folder / "large"});
  CHECK(dump.status == 1);
  CHECK_THAT(dump.err, ContainsSubstring("not enough memory"));
}

TEST_CASE("damage to a chunk costs only its records") {
  constexpr std::size_t directory = sites_start + 8192;
  constexpr std::size_t first_page = directory + 26 * std::size_t{128};
  const std::string whole = support::read_file(fixture("v2.sotto"));
  const lines all = read_in_memory(whole).records;
  // The first chunk is the main thread's, which stays pinned.
  const auto [bytes, cause] = GENERATE_REF(table<std::string, std::string>({
      {patched(directory + 8, UINT64_MAX - 7, whole), "a chunk's entry is damaged"},
      {patched(first_page, UINT32_MAX, whole), "a chunk's records are damaged"},
      {patched(first_page + 16, '\x0f', whole), "a record's content is damaged"},
      {whole.substr(0, first_page + 20'000), "it is cut short"},
  }));
  const auto [records, problem] = read_in_memory(bytes);
  CHECK(problem == cause);
  CHECK(records.size() > 2);
  CHECK(records.size() < all.size());
  CHECK(std::includes(all.begin(), all.end(), records.begin(), records.end()));
}
