#include "compact_tables.hpp"

#include <unistd.h>

#include <sotto/detail/compact/format.hpp>

#include "temporary_file.hpp"

namespace sotto_tool {

using namespace sotto::detail;

namespace {

// In a definition_file, this follows the bytes of each definition.
struct record_end {
  definition_file::key name;
  std::uint64_t size;
  std::uint64_t previous;  // where the bucket's record before this one ends, or 0
};

constexpr std::size_t bucket_count = std::size_t{1} << 19;
constexpr std::size_t write_size = std::size_t{64} << 10;

}  // namespace

std::uint64_t& definition_file::head_of(const key& name) {
  const std::uint64_t entry = std::uint64_t{name.writer} << 32 | name.code;
  return heads_[compact::mix(compact::mix(name.generation, 0), entry) % bucket_count];
}

void definition_file::add(const key& name, std::string_view bytes) {
  if (heads_.empty()) {
    heads_.resize(bucket_count);
    file_ = temporary_file();
    error_ = file_.error();
  }
  char end[sizeof(record_end)];
  size_ += bytes.size() + sizeof end;
  store(end, record_end{name, bytes.size(), std::exchange(head_of(name), size_)});
  if (unwritten_.append(bytes).append(end, sizeof end).size() >= write_size) flush();
}

void definition_file::flush() {
  if (error_ == 0) error_ = write_all(file_.descriptor(), unwritten_).error;
  unwritten_.clear();
}

bool definition_file::read_at(std::uint64_t offset, char* to, std::size_t size) {
  const ssize_t count = ::pread(file_.descriptor(), to, size, static_cast<off_t>(offset));
  if (count != static_cast<ssize_t>(size)) error_ = count < 0 ? errno : EIO;
  return error_ == 0;
}

std::optional<std::string> definition_file::find(const key& name) {
  if (heads_.empty() || error_ != 0) return std::nullopt;
  char end[sizeof(record_end)];
  for (std::uint64_t at = head_of(name); at != 0 && read_at(at - sizeof end, end, sizeof end);) {
    const auto found = load<record_end>(end);
    if (found.name == name) {
      std::string bytes(found.size, '\0');
      if (!read_at(at - sizeof end - found.size, bytes.data(), bytes.size())) break;
      return bytes;
    }
    at = found.previous;
  }
  return std::nullopt;
}

void compact_tables::choose_writer(std::uint32_t id, std::uint64_t generation) {
  if (memory_ > memory_limit_) save_and_clear();
  if (!writer_ || id != writer_id_) {
    const auto [place, is_new] = writers_.try_emplace(id);
    if (is_new) memory_ += 2 * sizeof(writer);
    writer_ = &place->second;
    writer_id_ = id;
  }
  if (std::exchange(writer_->generation, generation) == generation) return;
  for (auto& table : writer_->tables) table.clear();
  writer_->unsaved.clear();
}

bool compact_tables::define(std::uint64_t code, std::string_view bytes) {
  const auto table = static_cast<table_number>((code - 1) % 2);
  const std::uint64_t index = (code - 1) / 2;
  if (index >= compact::entry_limit) return false;
  if (table == texts ? bytes.size() > compact::text_size_limit : bytes.empty()) return false;
  const definition*& entry = entry_at(table, index);
  if (entry && entry->bytes == bytes) return true;
  const definition* const defined = share(table, bytes);
  if (!defined) return false;
  entry = defined;
  const std::size_t capacity = writer_->unsaved.capacity();
  writer_->unsaved.push_back(static_cast<std::uint16_t>(code));
  memory_ += (writer_->unsaved.capacity() - capacity) * sizeof(std::uint16_t);
  return true;
}

const definition* compact_tables::restore(table_number table, std::uint64_t index) {
  if (index >= compact::entry_limit) return nullptr;
  const auto code = static_cast<std::uint32_t>(1 + 2 * index + table);
  const auto bytes = saved_.find({writer_->generation, writer_id_, code});
  return bytes ? entry_at(table, index) = share(table, *bytes) : nullptr;
}

const definition*& compact_tables::entry_at(table_number table, std::uint64_t index) {
  auto& entries = writer_->tables[table];
  const std::size_t capacity = entries.capacity();
  if (index >= entries.size()) entries.resize(index + 1);
  memory_ += (entries.capacity() - capacity) * sizeof(void*);
  return entries[index];
}

// The workers of a pool define the same things, so each is prepared and kept once. Returns null for
// a description that is not sound.
const definition* compact_tables::share(table_number table, std::string_view bytes) {
  if (const auto known = by_bytes_[table].find(bytes); known != by_bytes_[table].end())
    return known->second;
  definition made{bytes};
  if (table == descriptions && !interpret(made)) return nullptr;
  memory_ += 3 * sizeof made + bytes.size();
  char* const place =
      static_cast<char*>(definitions_.allocate(sizeof made + bytes.size(), alignof(definition)));
  made.bytes = {place + sizeof made, bytes.copy(place + sizeof made, bytes.size())};
  return by_bytes_[table][made.bytes] = new (place) definition(made);
}

bool compact_tables::interpret(definition& description) {
  const auto kind = static_cast<compact::description>(description.bytes[0]);
  const std::string_view content = description.bytes.substr(1);
  if (kind == compact::description::site) {
    item_reader items(content);
    const auto origin = read_site(items);
    if (!origin) return false;
    description.origin = &sites_.emplace_back(*origin, chosen_);
    memory_ += 1024 + 3 * content.size() + description.origin->fields * 128;
  } else if (kind == compact::description::thread) {
    if (content.size() < 8) return false;
    description.thread = &threads_.emplace_back(
        load<std::uint32_t>(content.data()), load<std::uint32_t>(&content[4]), content.substr(8));
    memory_ += 16 + sizeof(thread_label);
  }
  return true;
}

void compact_tables::save_and_clear() {
  for (const auto& [id, each] : writers_) {
    for (const std::uint32_t code : each.unsaved)
      saved_.add({each.generation, id, code}, each.tables[(code - 1) % 2][(code - 1) / 2]->bytes);
  }
  saved_.flush();
  writers_.clear();
  writer_ = nullptr;
  for (auto& each : by_bytes_) each.clear();
  definitions_.release();
  sites_.clear();
  threads_.clear();
  memory_ = 0;
}

}  // namespace sotto_tool
