// Turns records into the blocks of a compact log, for a file or a socket.
//
//   encoder.add(record);
//   if (encoder.is_full() || time_to_write) encoder.finish(bytes);
//
// A record's shape is its site and the tags and keys of its items. That is defined once, and the
// record holds only the shape's number, a time step and its values.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include "../platform/clock.hpp"
#include "../platform/process.hpp"
#include "../render/resolved_record.hpp"
#include "shape.hpp"
#include "table.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact {

// Collects records into one open block. It is large, so it belongs on the heap, and a record of
// ordinary size then allocates nothing. It has no lock: its owner serialises the calls.
class block_encoder {
 public:
  static constexpr std::size_t usual_block_size = std::size_t{64} << 10;

  SOTTO_DETAIL_COLD block_encoder() { restart(); }

  std::size_t record_count() const noexcept { return record_count_; }

  // Estimates how many bytes finish() would append. The estimate is seldom too low.
  std::size_t size() const noexcept {
    return 40 + records_.size() + descriptions_.definitions_size() + texts_.definitions_size();
  }

  // Whether finish() must come before the next add().
  bool is_full() const noexcept { return size() >= usual_block_size || descriptions_.is_full(); }

  // Returns the bytes that the record takes. If a crash or an exception interrupts this, the block
  // stays whole and lacks the record.
  SOTTO_DETAIL_OUTLINE std::size_t add(const resolved_record& record) {
    const std::size_t start = records_.size();
    // Most records have the same shape as the last one from their site, so try that first.
    const last_shape& last = last_shapes_[record.origin.hash() % last_shape_count];
    char* end = nullptr;
    if (SOTTO_DETAIL_LIKELY(last.site_hash == record.origin.hash() &&
                            size_bound(record) <= records_.room())) {
      end = encode_as(begin_record(record, last.index), descriptions_.text_of(last.index),
                      record.items);
    }
    SOTTO_DETAIL_LIKELY(end) ? end_record(record, end) : add_with_new_shape(record);
    return records_.size() - start;
  }

  // Appends the open block, if it has a record.
  SOTTO_DETAIL_OUTLINE void finish(buffer& out) {
    if (record_count_ == 0) return;
    constexpr std::size_t front = sizeof(std::uint32_t) + varint_size_limit;
    block_.truncate(0);
    char* at = store(block_.reserve(128) + front, writer_);
    for (const std::uint64_t number :
         {generation_, distance(0, earliest_), distance(earliest_, latest_),
          distance(earliest_, first_time_)}) {
      at = append_varint(at, number);
    }
    block_.commit(at);
    descriptions_.append_definitions(block_, 0);
    texts_.append_definitions(block_, 1);
    block_.append('\0');
    append_text(block_, records_.view());

    char size_bytes[varint_size_limit];
    const auto length =
        static_cast<std::size_t>(append_varint(size_bytes, block_.size() - front) - size_bytes);
    std::memcpy(block_.data() + front - length, size_bytes, length);
    const std::size_t first = front - length - sizeof(std::uint32_t);
    store(block_.data() + first, checksum(block_.view(front)));
    append_framed(out, block_.view(first));

    record_count_ = 0;
    records_.truncate(0);
    since_forgetting_ += block_.size();
    if (SOTTO_DETAIL_UNLIKELY(block_.size() > 2 * usual_block_size ||
                              since_forgetting_ > repeat_interval || descriptions_.is_full())) {
      trim_tables_and_buffers();
    }
  }

  // Makes the open block and later ones independent of those that are finished. Call it when the
  // blocks start to go to another file, or when one was lost.
  SOTTO_DETAIL_COLD void forget_earlier_blocks() noexcept {
    descriptions_.forget_definitions();
    texts_.forget_definitions();
    since_forgetting_ = 0;
  }

  // Drops the open block and becomes another writer, as a forked child must.
  SOTTO_DETAIL_COLD void restart() {
    const std::uint64_t unique = mix(mix(mix(writer_, process_id()), distance(0, wall_time())),
                                     reinterpret_cast<std::uintptr_t>(this));
    writer_ = static_cast<std::uint32_t>(mix(unique, 0));
    generation_ = record_count_ = since_forgetting_ = 0;
    records_.truncate(0);
    clear_tables();
  }

 private:
  // Definitions are repeated after this many bytes, which bounds what wide damage can cost.
  static constexpr std::size_t repeat_interval = std::size_t{2} << 20;
  static constexpr std::size_t buffer_size = 4 * usual_block_size;

  static constexpr std::size_t last_shape_count = 1024;

  // The shape that a site used last. Sites are told apart by hash and not by address, since records
  // that describe their own sites share one.
  struct last_shape {
    std::uint64_t site_hash;
    std::uint32_t index;
  };

  static std::uint64_t distance(std::int64_t from, std::int64_t to) noexcept {
    return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
  }

  SOTTO_DETAIL_OUTLINE static char* append_varint(char* to, std::uint64_t number) noexcept {
    return write_varint(to, number);
  }

  // Starts a block, and puts a zero after any marker that its bytes happen to hold.
  static void append_framed(buffer& out, std::string_view bytes) {
    append_text(out, marker);
    out.append(version);
    for (std::size_t at = 0; (at = bytes.find(marker)) != std::string_view::npos;) {
      append_text(out, bytes.substr(0, at + marker.size()));
      out.append('\0');
      bytes.remove_prefix(at + marker.size());
    }
    append_text(out, bytes);
  }

  SOTTO_DETAIL_COLD void clear_tables() {
    descriptions_.clear();
    texts_.clear();
    std::memset(last_shapes_, 0, sizeof last_shapes_);
  }

  SOTTO_DETAIL_COLD void trim_tables_and_buffers() {
    if (block_.size() > 4 * buffer_size) {
      for (buffer* each : {&records_, &shape_, &block_}) *each = buffer(buffer_size);
    }
    if (descriptions_.is_full() || (since_forgetting_ > repeat_interval && texts_.is_full())) {
      ++generation_;
      clear_tables();
      since_forgetting_ = 0;
    }
    if (since_forgetting_ > repeat_interval) forget_earlier_blocks();
  }

  // Adds a note in place of a record that is too large for a block.
  SOTTO_DETAIL_COLD void add_note_of_size(const resolved_record& record) {
    buffer items;
    append_item(items, item_role::operand, std::uint64_t{record.items.size()});
    append_item(items, item_role::operand, std::string_view(" bytes: too large for a compact log"));
    const prepared_site origin(
        site{record.origin.severity, record.origin.line, record.origin.file.substr(0, 4096)});
    add({origin, record.thread, record.time, items.view()});
  }

  // No item takes more than twice its size, in a record or in a shape.
  static std::size_t size_bound(const resolved_record& record) noexcept {
    return 2 * record.items.size() + 64;
  }

  SOTTO_DETAIL_OUTLINE std::uint32_t index_of_description(std::string_view text) {
    const std::uint32_t hash = text_table::hash_of(text);
    const std::uint32_t index = descriptions_.find(text, hash);
    return index != text_table::none ? index : descriptions_.add(text, hash);
  }

  SOTTO_DETAIL_OUTLINE void add_with_new_shape(const resolved_record& record) {
    const std::string_view origin = record.origin.description();
    if (record.items.size() + origin.size() > block_size_limit / 4) return add_note_of_size(record);
    char* const start = shape_.reserve(size_bound(record) + origin.size());
    const auto up_to = [start](const char* end) {
      return std::string_view(start, static_cast<std::size_t>(end - start));
    };
    std::memcpy(store(start, description::site), origin.data(), origin.size());
    const std::uint32_t site_index = index_of_description(up_to(start + 1 + origin.size()));
    bool missed_rounding = false;
    const std::uint32_t index = index_of_description(
        up_to(write_shape(store(store(start, description::shape), site_index), record.items,
                          shown_decimals(record.origin.format), 0, true, missed_rounding)));
    // Do not remember a shape that keeps all of a number's bits. Every later number would fit it,
    // and so would never be rounded.
    if (!missed_rounding)
      last_shapes_[record.origin.hash() % last_shape_count] = {record.origin.hash(), index};
    records_.reserve(size_bound(record));
    // Only items that are cut or unknown can fail to match their own shape.
    if (char* const end =
            encode_as(begin_record(record, index), descriptions_.text_of(index), record.items)) {
      end_record(record, end);
    }
  }

  // Writes the shape's number and the time step, and returns where the values go.
  SOTTO_DETAIL_INLINE char* begin_record(const resolved_record& record, std::uint32_t shape) {
    if (SOTTO_DETAIL_UNLIKELY(!descriptions_[shape].is_used || !is_last_thread(record.thread)))
      return begin_record_slowly(record, shape);
    const std::uint64_t step = zigzag(distance(last_time_, record.time));
    char* const at = SOTTO_DETAIL_LIKELY(shape < 64)
                         ? store(records_.end(), static_cast<char>(2 * shape))
                         : append_varint(records_.end(), 2 * shape);
    return step < 128 ? store(at, static_cast<char>(step)) : write_varint(at, step);
  }

  // Does the same for a shape's first record in the block, or when the thread changes.
  SOTTO_DETAIL_OUTLINE char* begin_record_slowly(const resolved_record& record,
                                                 std::uint32_t shape) {
    descriptions_.use(load<std::uint32_t>(descriptions_.text_of(shape).data() + 1));
    descriptions_.use(shape);
    if (record_count_ == 0) first_time_ = last_time_ = earliest_ = latest_ = record.time;
    const bool thread_changes = !is_last_thread(record.thread);
    char* at = append_varint(records_.end(), 2 * shape + (thread_changes ? 1 : 0));
    if (thread_changes) at = append_varint(at, find_thread(record.thread));
    return append_varint(at, zigzag(distance(last_time_, record.time)));
  }

  SOTTO_DETAIL_INLINE void end_record(const resolved_record& record, char* end) noexcept {
    // The lowest bit of a record's first byte says that the thread has changed.
    if (SOTTO_DETAIL_UNLIKELY(*records_.end() & 1)) last_thread_ = record.thread;
    earliest_ = record.time < earliest_ ? record.time : earliest_;
    latest_ = record.time > latest_ ? record.time : latest_;
    last_time_ = record.time;
    records_.commit(end);
    ++record_count_;
  }

  bool is_last_thread(const thread_label& thread) const noexcept {
    return record_count_ != 0 && thread.id == last_thread_.id &&
           thread.process == last_thread_.process &&
           std::memcmp(thread.name_text, last_thread_.name_text, sizeof thread.name_text) == 0;
  }

  std::uint32_t find_thread(const thread_label& thread) {
    char text[16 + sizeof thread.name_text];
    char* const name = store(store(store(text, description::thread), thread.process), thread.id);
    std::memcpy(name, thread.name_text, sizeof thread.name_text);
    const std::uint32_t index =
        index_of_description({text, static_cast<std::size_t>(name - text) + thread.name_size});
    descriptions_.use(index);
    return index;
  }

  // A text enters the table when it is seen again, so those that never repeat take no place there.
  SOTTO_DETAIL_INLINE char* encode_text(char* to, std::string_view text) {
    if (text.size() > 1 && text.size() <= text_size_limit) {
      const std::uint32_t hash = text_table::hash_of(text);
      std::uint32_t index = texts_.find(text, hash);
      if (index == text_table::none) {
        const auto mark = static_cast<std::uint16_t>(hash >> 16);
        if (std::exchange(seen_[hash % entry_limit], mark) == mark && !texts_.is_full())
          index = texts_.add(text, hash);
      }
      if (index != text_table::none) {
        texts_.use(index);
        return write_varint(to, 2 * index + 1);
      }
    }
    return copy_bytes(write_varint(to, 2 * text.size()), text);
  }

  // Writes the values and returns their end. Returns null if the items have another shape.
  SOTTO_DETAIL_OUTLINE char* encode_as(char* to, std::string_view shape, std::string_view items) {
    const char* part = shape.data() + 1 + sizeof(std::uint32_t);
    const char* const last_part = shape.data() + shape.size();
    const char* at = items.data();
    const char* end = at + items.size();
    const char* outer_ends[depth_limit];
    int depth = 0;
    while (part != last_part) {
      const char tag = *part++;
      if (SOTTO_DETAIL_UNLIKELY(at == end || *at != tag)) {
        if (at != end || tag != end_of_nested || depth == 0) return nullptr;
        end = outer_ends[--depth];
        continue;
      }
      const auto type = static_cast<item_type>(tag & 15);
      const auto left = static_cast<std::size_t>(end - ++at);
      if (type == item_type::signed_integer || type == item_type::unsigned_integer) {
        if (left < 8) return nullptr;
        const auto bits = load<std::uint64_t>(at);
        to = write_varint(to, type == item_type::signed_integer ? zigzag(bits) : bits);
        at += 8;
      } else if (type == item_type::text || type == item_type::nested) {
        if (left < 4 || load<std::uint32_t>(at) > left - 4) return nullptr;
        const std::string_view text(at + 4, load<std::uint32_t>(at));
        at = text.data() + text.size();
        if (*part++ == in_record) {
          to = encode_text(to, text);
        } else if (type == item_type::text) {
          const std::string_view fixed(part + 1, static_cast<std::size_t>(*part));
          if (fixed.size() != text.size() || !same_bytes(fixed.data(), text)) return nullptr;
          part += 1 + fixed.size();
        } else {
          if (text.empty() || text[0] != *part++) return nullptr;
          outer_ends[depth++] = std::exchange(end, at);
          at = text.data() + 1;
        }
      } else if (type == item_type::float64 && *part++ != all_bits) {
        std::uint64_t units = 0;
        if (left < 8 || !round_to(static_cast<unsigned>(part[-1]), load<std::uint64_t>(at), units))
          return nullptr;
        to = write_varint(to, units);
        at += 8;
      } else {
        const std::size_t size = type <= item_type::character ? 1
                                 : type == item_type::float32 ? 4
                                                              : 8;
        if (left < size || type > item_type::nested) return nullptr;
        std::memcpy(to, at, size);
        to += size;
        at += size;
      }
    }
    return at == end ? to : nullptr;
  }

  buffer records_{buffer_size};
  buffer shape_{buffer_size};
  buffer block_{buffer_size};
  std::size_t record_count_ = 0;
  std::int64_t first_time_ = 0;
  std::int64_t last_time_ = 0;
  std::int64_t earliest_ = 0;
  std::int64_t latest_ = 0;
  thread_label last_thread_;

  std::uint32_t writer_ = 0;
  std::uint64_t generation_ = 0;  // How many times the tables have been cleared.
  std::size_t since_forgetting_ = 0;
  last_shape last_shapes_[last_shape_count]{};
  text_table descriptions_;
  text_table texts_;
  // The top half of the hash of each text that has been seen once, and is not in the table yet.
  std::uint16_t seen_[entry_limit]{};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact
