// A record as the outputs see it: with its site and thread looked up and its time known.
#pragma once

#include <cstdint>
#include <string_view>

#include "../base/hash.hpp"
#include "../filter/path.hpp"
#include "../record/site.hpp"
#include "format_plan.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// Owns a copy of a site, with the text and the parsed format that all its records share. It changes
// only in assign(), so threads may read it with no lock.
class prepared_site : public site {
 public:
  prepared_site() = default;
  explicit prepared_site(const site& origin) { assign(origin); }

  SOTTO_DETAIL_OUTLINE void assign(const site& origin) {
    storage_.clear();
    append_site(storage_, origin);
    const std::size_t text_start = storage_.size();
    append_text_part(origin);
    const std::size_t text_size = storage_.size() - text_start;
    insert_fill(storage_, storage_.size(), buffer::padding, 0);

    description_ = {storage_.data(), text_start};
    text_part_ = {storage_.data() + text_start, text_size};
    hash_ = hash_text(description_) | std::uint64_t{1} << 63;
    item_reader copy(description_);
    static_cast<site&>(*this) = read_site(copy).value_or(site{});
    plan_.assign(format);
  }

  std::string_view description() const noexcept { return description_; }  // as items
  std::uint64_t hash() const noexcept { return hash_; }  // of the description; never 0
  // Returns " file:line] " as the text format has it. It is padded, for buffer::append_padded().
  std::string_view text_part() const noexcept { return text_part_; }
  const format_plan& plan() const noexcept { return plan_; }

 private:
  // Readers of glog's prefix need a name that has no colon and a line that is all digits.
  // log_text() can be given anything, so both are mended here.
  void append_text_part(const site& origin) {
    std::string_view name = base_name(origin.file);
    if (name.empty()) name = "unknown";
    storage_.append(' ');
    for (std::size_t colon = 0; (colon = name.find(':')) != std::string_view::npos;) {
      append_escaped<escaping::one_line>(storage_, {name.data(), colon});
      append_text(storage_, "\\x3a");
      name.remove_prefix(colon + 1);
    }
    append_escaped<escaping::one_line>(storage_, name);
    storage_.append(':');
    append_number(storage_, std::int64_t{origin.line < 0 ? 0 : origin.line});
    storage_.append("] ");
  }

  buffer storage_;
  std::string_view description_;
  std::string_view text_part_;
  std::uint64_t hash_ = 1;
  format_plan plan_;
};

// Says which process and thread wrote a record. It is trivially copyable, so it can pass through a
// ring.
struct thread_label {
  thread_label() = default;
  SOTTO_DETAIL_COLD thread_label(std::uint32_t process_id, std::uint32_t thread_id,
                                 std::string_view thread_name) noexcept
      : process(process_id), id(thread_id) {
    char digits[number_size_limit]{};
    id_size = static_cast<std::uint8_t>(write_unsigned(digits, id) - digits);
    std::memcpy(id_text, digits, id_size);
    name_size = static_cast<std::uint8_t>(thread_name.copy(name_text, sizeof name_text));
    hash = hash_text(name(), hash_step(1, std::uint64_t{process} << 32 | id)) | 1;
  }

  std::string_view name() const noexcept { return {name_text, name_size}; }

  // `to` must have room for the whole of id_text.
  char* write_id(char* to) const noexcept {
    std::memcpy(to, id_text, sizeof id_text);
    return to + id_size;
  }

  std::uint64_t hash = 1;  // of all that follows; never 0
  std::uint32_t process = 0;
  std::uint32_t id = 0;
  std::uint8_t id_size = 0;
  std::uint8_t name_size = 0;
  char id_text[16]{};
  char name_text[32]{};
};

struct resolved_record {
  const prepared_site& origin;
  const thread_label& thread;
  std::int64_t time;            // nanoseconds since the epoch
  std::string_view items;       // without any description of the site or thread
  bool has_given_time = false;  // log_record() gave the time, so it may not be the present.
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
