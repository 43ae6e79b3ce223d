// Reading a recording, of a dead process or of a live one.
#pragma once

#include <algorithm>
#include <cstring>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "../platform/mapping.hpp"
#include "../record/cycle_clock.hpp"
#include "../record/ring.hpp"
#include "../render/entry.hpp"
#include "recording.hpp"

namespace sotto::inline v1::detail {

// Safe on any bytes, in time and memory that follow their size. What cannot be read is skipped and
// named in problem().
class recording_reader {
 public:
  // `bytes` is aligned to 8, and lasts as long as the reader.
  explicit recording_reader(std::string_view bytes) : bytes_(bytes) {
    if (bytes.size() < sizeof(recording_header) || !bytes.starts_with(recording_magic)) {
      problem_ = "it is not a sotto recording";
      return;
    }
    const auto& header = *reinterpret_cast<const recording_header*>(bytes.data());
    if (header.version != recording_version) {
      problem_ = "its format version is " + std::to_string(header.version) +
                 ", which this version of sotto does not know";
      return;
    }
    constexpr std::uint64_t limit = std::uint64_t{1} << 32;
    sites_capacity_ = header.sites_capacity;
    ring_capacity_ = header.ring_capacity;
    const std::uint64_t ring_count = header.ring_count;
    if (sites_capacity_ > limit || ring_capacity_ > limit || ring_capacity_ < 1024 ||
        ring_count > limit || (sites_capacity_ | ring_capacity_) % 8 != 0) {
      problem_ = "its header is damaged";
      return;
    }
    header_ = &header;
    while (read_up_to_.size() < ring_count &&
           ring_offset(read_up_to_.size()) + sizeof(ring_header) <= bytes.size()) {
      read_up_to_.push_back(0);
    }
    if (read_up_to_.size() < ring_count || ring_offset(ring_count) > bytes.size())
      problem_ = "it is cut short";
  }

  // Null if nothing can be read.
  const recording_header* header() const noexcept { return header_; }
  std::string_view program() const noexcept { return text_of(header_->program); }

  // The first thing found wrong so far, or empty.
  const std::string& problem() const noexcept { return problem_; }

  // Whether the last read() missed records that were overwritten since the one before it.
  bool fell_behind() const noexcept { return fell_behind_; }

  // Visits the entries that are new since the last call, merged by time: the `last` newest of those
  // whose site is `wanted`.
  template <class Wanted, class Visit>
  void read(std::size_t last, Wanted wanted, Visit visit) {
    if (!header_) return;
    std::deque<ring_copy> rings;
    fell_behind_ = false;
    for (std::size_t index = 0; index < read_up_to_.size(); ++index) copy_ring(index, rings);
    read_sites();  // after the rings, so that it has all their sites

    std::vector<found> records;
    for (const ring_copy& ring : rings) collect(ring, records);
    std::erase_if(records, [&](const found& each) {
      return !with_entry(each, [&](const entry& e) { return wanted(e.origin); });
    });
    std::stable_sort(records.begin(), records.end(),
                     [](const found& a, const found& b) { return a.order < b.order; });
    for (std::size_t i = records.size() - (std::min)(last, records.size()); i < records.size();
         ++i) {
      with_entry(records[i], [&](const entry& e) { return visit(e), true; });
    }
  }

 private:
  struct ring_copy {
    std::string data;
    std::uint64_t from = 0;
    std::uint64_t to = 0;
    thread_label thread;
  };

  struct found {
    stored_record record;
    const thread_label* thread;
    std::int64_t order;  // never falls within a ring, so a step of the clock keeps a thread's order
  };

  template <std::size_t Size>
  static std::string_view text_of(const char (&padded)[Size]) noexcept {
    return {padded, static_cast<std::size_t>(std::find(padded, padded + Size, '\0') - padded)};
  }

  std::uint64_t ring_offset(std::uint64_t index) const noexcept {
    return sizeof(recording_header) + sites_capacity_ +
           index * (sizeof(ring_header) + ring_capacity_);
  }

  void note(const char* problem) {
    if (problem_.empty()) problem_ = problem;
  }

  // Of a live ring, keeps what the tail had not passed by the time that the copy was done.
  void copy_ring(std::size_t index, std::deque<ring_copy>& rings) {
    const std::string_view place =
        bytes_.substr(ring_offset(index), sizeof(ring_header) + ring_capacity_);
    const auto& ring = *reinterpret_cast<const ring_header*>(place.data());
    const std::size_t present = (place.size() - sizeof ring) / 8 * 8;
    if (ring.head.load(std::memory_order_acquire) == read_up_to_[index]) return;

    ring_copy copy;
    // A ring that is cut short is padded, unless the header asks for an absurd amount.
    if (present != ring_capacity_ &&
        ring_capacity_ > (std::max)(bytes_.size(), std::size_t{8} << 20))
      return;
    copy.data.resize(ring_capacity_);
    alignas(ring_header) char label[sizeof ring];
    // A writer that laps the copy leaves nothing of it.
    for (int attempts = 0; attempts == 0 || (attempts < 8 && copy.from > copy.to); ++attempts) {
      copy.to = ring.head.load(std::memory_order_acquire);  // pairs with ring_writer::advance
      copy_live(label, place.data(), sizeof label);
      copy_live(copy.data.data(), place.data() + sizeof ring, present);
      order_loads();
      copy.from = ring.tail.load(std::memory_order_relaxed);
    }
    if (copy.from > copy.to ? ring.head.load() < copy.from
                            : copy.to - copy.from > ring_capacity_ || copy.from % 8 != 0) {
      return note("a ring's header is damaged");
    }
    fell_behind_ = fell_behind_ || (read_up_to_[index] != 0 && copy.from > read_up_to_[index]);
    copy.from = (std::max)(copy.from, read_up_to_[index]);
    read_up_to_[index] = copy.to;
    const auto& owner = *reinterpret_cast<const ring_header*>(label);
    copy.thread = thread_label(header_->process, owner.thread, text_of(owner.thread_name));
    rings.push_back(std::move(copy));
  }

  void read_sites() {
    const std::uint64_t size = header_->sites_size.load(std::memory_order_acquire);
    ring_reader reader(bytes_.substr(sizeof(recording_header), (std::min)(size, sites_capacity_)),
                       sites_read_,
                       (std::min)({size, sites_capacity_,
                                   std::uint64_t{bytes_.size() - sizeof(recording_header)}}));
    for (stored_record record; reader.read(record);) {
      item_reader items(record.items);
      const auto origin = read_site(items);
      if (!origin || record.site != sites_.size() + 1) break;
      sites_.emplace_back(*origin);
      sites_read_ = reader.position();
    }
    if (sites_read_ != size) note("its list of sites is damaged");
  }

  void collect(const ring_copy& ring, std::vector<found>& records) {
    ring_reader reader(ring.data, ring.from, ring.to);
    std::int64_t order = INT64_MIN;
    std::int64_t previous = 0;
    for (stored_record record; reader.read(record);) {
      previous = record.time = not_before(previous, record.time);
      order = (std::max)(order, record.time);
      records.push_back({record, &ring.thread, order});
    }
    if (reader.position() < ring.to) note("a ring's records are damaged");
  }

  // Returns what `use` does, or false if the record's site is unknown.
  template <class Use>
  bool with_entry(const found& each, Use use) {
    item_reader items(each.record.items);
    thread_label thread = *each.thread;
    if (std::uint64_t id = 0; items.read(item_role::thread, id)) {
      thread = thread_label(thread.process, static_cast<std::uint32_t>(id), {});
    }
    const site_id id = each.record.site;
    const auto described = id == self_described ? read_site(items) : std::nullopt;
    if (described) own_site_.assign(*described);
    if (!described && (id == self_described || id > sites_.size())) {
      note("a record's site is missing");
      return false;
    }
    return use(
        entry{described ? own_site_ : sites_[id - 1], thread, each.record.time, items.rest()});
  }

  std::string_view bytes_;
  const recording_header* header_ = nullptr;
  std::uint64_t sites_capacity_ = 0;
  std::uint64_t ring_capacity_ = 0;
  std::deque<prepared_site> sites_;
  std::uint64_t sites_read_ = 0;
  prepared_site own_site_;
  std::vector<std::uint64_t> read_up_to_;  // for each ring that the bytes reach
  std::string problem_;
  bool fell_behind_ = false;
};

}  // namespace sotto::inline v1::detail
