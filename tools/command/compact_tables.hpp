// Remembers what the writers of a compact log have defined: their sites, shapes, threads and texts.
//
// A log does not say when a writer has ended, and a quiet one may refer to a definition at any
// later time. So nothing is forgotten. When the tables outgrow their memory they all move to a
// temporary file, from which each entry returns when a record needs it.
#pragma once

#include <cstdint>
#include <deque>
#include <memory_resource>
#include <optional>
#include <sotto/detail/platform/file.hpp>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "source.hpp"

namespace sotto_tool {

// The content of an entry. Writers that define the same bytes share one.
struct definition {
  std::string_view bytes;
  const known_site* origin = nullptr;            // if it describes a site
  const detail::thread_label* thread = nullptr;  // if it describes a thread
};

// A hash table of definitions in a temporary file. Each record there points to the one before it in
// its bucket, so the file is only appended to, and only the buckets' heads take memory.
class definition_file {
 public:
  struct key {
    std::uint64_t generation;
    std::uint32_t writer;
    std::uint32_t code;  // as in a block's definitions

    bool operator==(const key&) const = default;
  };

  // find() sees what was added only after flush().
  void add(const key& name, std::string_view bytes);
  void flush();
  std::optional<std::string> find(const key& name);

  // The errno value with which the file failed, or 0. From then on it finds nothing.
  int error() const noexcept { return error_; }

 private:
  std::uint64_t& head_of(const key& name);
  bool read_at(std::uint64_t offset, char* to, std::size_t size);

  detail::file file_;
  std::uint64_t size_ = 0;  // with unwritten_
  std::string unwritten_;
  std::vector<std::uint64_t> heads_;  // where the newest record of each bucket ends, or 0
  int error_ = 0;
};

// The files of one log may share these, as long as each block is read to its end before the next.
class compact_tables {
 public:
  static constexpr std::size_t usual_memory = std::size_t{32} << 20;

  explicit compact_tables(selection chosen = {}, std::size_t memory = usual_memory)
      : chosen_(std::move(chosen)), memory_limit_(memory) {}

  const selection& chosen() const noexcept { return chosen_; }

  // The calls below are about this writer, and what they return lasts until the next is chosen.
  void choose_writer(std::uint32_t id, std::uint64_t generation);

  // Returns false if the definition is not sound.
  bool define(std::uint64_t code, std::string_view bytes);

  // These return null for an entry that has not been defined.
  const definition* description(std::uint64_t index) { return find(descriptions, index); }
  const definition* text(std::uint64_t index) { return find(texts, index); }

  // Why entries that were defined cannot be found, as an errno value; or 0.
  int error() const noexcept { return saved_.error(); }

 private:
  enum table_number : unsigned { descriptions, texts };

  struct writer {
    std::uint64_t generation = 0;
    std::vector<const definition*> tables[2];
    std::vector<std::uint16_t> unsaved;  // the codes of the entries that saved_ lacks
  };

  const definition* find(table_number table, std::uint64_t index) {
    const auto& entries = writer_->tables[table];
    return index < entries.size() && entries[index] ? entries[index] : restore(table, index);
  }

  const definition* restore(table_number table, std::uint64_t index);
  const definition*& entry_at(table_number table, std::uint64_t index);
  const definition* share(table_number table, std::string_view bytes);
  bool interpret(definition& description);
  void save_and_clear();

  selection chosen_;
  std::size_t memory_limit_;
  std::size_t memory_ = 0;  // an estimate of what the next five take
  // Each definition is here, followed by its bytes. Reading a text then misses the cache only once.
  std::pmr::monotonic_buffer_resource definitions_;
  std::deque<known_site> sites_;
  std::deque<detail::thread_label> threads_;
  std::unordered_map<std::string_view, const definition*> by_bytes_[2];
  std::unordered_map<std::uint32_t, writer> writers_;
  writer* writer_ = nullptr;
  std::uint32_t writer_id_ = 0;
  definition_file saved_;
};

}  // namespace sotto_tool
