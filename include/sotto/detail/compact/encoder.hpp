// Turns records into the blocks of a compact log, for a file or a socket.
//
//   encoder.add(record);
//   if (encoder.is_full() || time_to_write) encoder.finish(bytes);
//
// A record's shape is its site and the tags and keys of its items. That is defined once, and the
// record holds only the shape's number, a time step and its values.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>

#include "../platform/clock.hpp"
#include "../platform/process.hpp"
#include "../render/resolved_record.hpp"
#include "values.hpp"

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
    return 40 + records_.size() + descriptions_.definitions_size() +
           values_.texts().definitions_size();
  }

  // Whether finish() must come before the next add().
  bool is_full() const noexcept { return size() >= full_size_; }

  // Returns the bytes that the record takes. If a crash or an exception interrupts this, the block
  // stays whole and lacks the record.
  SOTTO_DETAIL_INLINE std::size_t add(const resolved_record& record) {
    const std::size_t start = records_.size();
    if (SOTTO_DETAIL_UNLIKELY(!add_as_before(record))) add_slowly(record);
    return records_.size() - start;
  }

  // Appends the open block, if it has a record.
  SOTTO_DETAIL_OUTLINE void finish(buffer& out) {
    if (record_count_ == 0) return;
    latest_ = (std::max)(latest_, last_time_);
    constexpr std::size_t front = sizeof(std::uint32_t) + varint_size_limit;
    block_.truncate(0);
    char* at = store(block_.reserve(128) + front, writer_);
    for (const std::uint64_t number :
         {generation_, distance(0, earliest_), distance(earliest_, latest_),
          distance(earliest_, first_time_)}) {
      at = write_long_varint(at, number);
    }
    block_.commit(at);
    descriptions_.append_definitions(block_, 0);
    values_.texts().append_definitions(block_, 1);
    block_.append('\0');
    append_text(block_, records_.view());

    char size_bytes[varint_size_limit];
    const auto length =
        static_cast<std::size_t>(write_long_varint(size_bytes, block_.size() - front) - size_bytes);
    std::memcpy(block_.data() + front - length, size_bytes, length);
    const std::size_t first = front - length - sizeof(std::uint32_t);
    store(block_.data() + first, checksum(block_.view(front)));
    append_framed(out, block_.view(first));

    empty_block();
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
    values_.texts().forget_definitions();
    since_forgetting_ = 0;
  }

  // Drops the open block and becomes another writer, as a forked child must.
  SOTTO_DETAIL_COLD void restart() {
    const std::uint64_t unique = mix(mix(mix(writer_, process_id()), distance(0, wall_time())),
                                     reinterpret_cast<std::uintptr_t>(this));
    writer_ = static_cast<std::uint32_t>(mix(unique, 0));
    generation_ = 0;
    empty_block();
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
    text_table::handle site;
    text_table::handle shape;
  };

  static std::uint64_t distance(std::int64_t from, std::int64_t to) noexcept {
    return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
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

  void empty_block() noexcept {
    record_count_ = 0;
    last_thread_ = 0;
    records_.truncate(0);
  }

  SOTTO_DETAIL_COLD void clear_tables() noexcept {
    since_forgetting_ = 0;
    full_size_ = usual_block_size;
    descriptions_.clear();
    values_.texts().clear();
    std::memset(last_shapes_, 0, sizeof last_shapes_);
  }

  SOTTO_DETAIL_COLD void trim_tables_and_buffers() {
    if (block_.size() > 4 * buffer_size) {
      for (buffer* each : {&records_, &shape_, &block_}) *each = buffer(buffer_size);
    }
    if (descriptions_.is_full() ||
        (since_forgetting_ > repeat_interval && values_.texts().is_full())) {
      ++generation_;
      clear_tables();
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
    add_slowly({origin, record.thread, record.time, items.view()});
  }

  // No item takes more than twice its size, in a record or in a shape.
  static std::size_t size_bound(const resolved_record& record) noexcept {
    return 2 * record.items.size() + 64;
  }

  SOTTO_DETAIL_OUTLINE text_table::handle describe(std::string_view text) {
    const std::uint32_t hash = text_table::hash_of(text);
    const text_table::handle known = descriptions_.find(text, hash);
    if (known != text_table::none) return known;
    const text_table::handle added = descriptions_.add(text, hash);
    if (descriptions_.is_full()) full_size_ = 0;
    return added;
  }

  std::string_view parts_of(text_table::handle shape) const noexcept {
    constexpr std::size_t before = sizeof(description) + sizeof(std::uint32_t);
    const std::string_view whole = descriptions_.text_of(shape);
    return {whole.data() + before, whole.size() - before};
  }

  // Most records have the same shape as the last one from their site, which the block has used.
  // They come from the same thread as the record before them, and no earlier. Returns false for
  // any other.
  SOTTO_DETAIL_INLINE bool add_as_before(const resolved_record& record) {
    const last_shape& last = last_shapes_[record.origin.hash() % last_shape_count];
    if (SOTTO_DETAIL_UNLIKELY(last.site_hash != record.origin.hash() ||
                              record.thread.hash != last_thread_ || record.time < last_time_ ||
                              !descriptions_[last.shape].is_used ||
                              size_bound(record) > records_.room())) {
      return false;
    }
    const std::string_view parts = parts_of(last.shape);
    const std::uint32_t index = descriptions_[last.shape].index;
    const std::string_view items = record.items;
    const std::uint64_t step = zigzag(distance(last_time_, record.time));
    char* at = SOTTO_DETAIL_LIKELY(index < 64) ? store(records_.end(), static_cast<char>(2 * index))
                                               : write_short_varint(records_.end(), 2 * index);
    at = SOTTO_DETAIL_LIKELY(step < 1 << 14)
             ? write_short_varint(at, static_cast<std::uint32_t>(step))
             : write_long_varint(at, step);
    char* const end = values_.encode(at, parts, items);
    if (SOTTO_DETAIL_UNLIKELY(!end)) return false;
    end_record(record, end);
    return true;
  }

  SOTTO_DETAIL_OUTLINE void add_slowly(const resolved_record& record) {
    const last_shape& last = last_shapes_[record.origin.hash() % last_shape_count];
    if (last.site_hash != record.origin.hash() || size_bound(record) > records_.room() ||
        !add_as(last, record)) {
      add_with_new_shape(record);
    }
  }

  SOTTO_DETAIL_OUTLINE void add_with_new_shape(const resolved_record& record) {
    const std::string_view origin = record.origin.description();
    if (record.items.size() + origin.size() > block_size_limit / 4) return add_note_of_size(record);
    char* const start = shape_.reserve(size_bound(record) + origin.size());
    const auto up_to = [start](const char* end) {
      return std::string_view(start, static_cast<std::size_t>(end - start));
    };
    std::memcpy(store(start, description::site), origin.data(), origin.size());
    last_shape made{record.origin.hash(), describe(up_to(start + 1 + origin.size())), {}};
    const std::uint32_t site_index = descriptions_[made.site].index;
    bool missed_rounding = false;
    made.shape = describe(
        up_to(write_shape(store(store(start, description::shape), site_index), record.items,
                          shown_decimals(record.origin.format), 0, true, missed_rounding)));
    // Do not remember a shape that keeps all of a number's bits. Every later number would fit it,
    // and so would never be rounded.
    if (!missed_rounding) last_shapes_[record.origin.hash() % last_shape_count] = made;
    records_.reserve(size_bound(record));
    // Only items that are cut or unknown can fail to match their own shape.
    add_as(made, record);
  }

  // Returns false if the record has another shape.
  SOTTO_DETAIL_OUTLINE bool add_as(const last_shape& known, const resolved_record& record) {
    descriptions_.use(known.site);
    const std::uint32_t shape = descriptions_.use(known.shape);
    if (record_count_ == 0) first_time_ = last_time_ = earliest_ = latest_ = record.time;
    const bool thread_changes = record.thread.hash != last_thread_;
    char* at = write_short_varint(records_.end(), 2 * shape + (thread_changes ? 1 : 0));
    if (thread_changes) at = write_short_varint(at, find_thread(record.thread));
    at = write_varint(at, zigzag(distance(last_time_, record.time)));
    char* const end = values_.encode(at, parts_of(known.shape), record.items);
    if (!end) return false;
    last_thread_ = record.thread.hash;
    earliest_ = (std::min)(earliest_, record.time);
    latest_ = (std::max)(latest_, last_time_);
    end_record(record, end);
    return true;
  }

  SOTTO_DETAIL_INLINE void end_record(const resolved_record& record, char* end) noexcept {
    last_time_ = record.time;
    records_.commit(end);
    ++record_count_;
  }

  std::uint32_t find_thread(const thread_label& thread) {
    char text[16 + sizeof thread.name_text];
    char* const name = store(store(store(text, description::thread), thread.process), thread.id);
    std::memcpy(name, thread.name_text, sizeof thread.name_text);
    return descriptions_.use(
        describe({text, static_cast<std::size_t>(name - text) + thread.name_size}));
  }

  buffer records_{buffer_size};
  buffer shape_{buffer_size};
  buffer block_{buffer_size};
  std::size_t record_count_ = 0;
  std::int64_t first_time_ = 0;
  std::int64_t last_time_ = 0;
  std::int64_t earliest_ = 0;
  std::int64_t latest_ = 0;                   // of all the block's records but the last
  std::uint64_t last_thread_ = 0;             // the hash of its label, or 0 between blocks
  std::size_t full_size_ = usual_block_size;  // 0 once the table of descriptions is full

  std::uint32_t writer_ = 0;
  std::uint64_t generation_ = 0;  // How many times the tables have been cleared.
  std::size_t since_forgetting_ = 0;
  last_shape last_shapes_[last_shape_count]{};
  text_table descriptions_;
  value_encoder values_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail::compact
