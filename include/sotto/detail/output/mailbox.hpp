// Unformatted copies of records, which a hand_off keeps for its reader.
#pragma once

#include <cstdint>
#include <string_view>

#include "output.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// It is filled, and then read until it is empty. Not thread-safe. Each record is laid out as:
//
//   | header | thread_label, if it is not that of the last record | site, unless it lasts | items |
class mailbox {
 public:
  bool empty() const noexcept { return count_ == 0; }
  std::size_t count() const noexcept { return count_; }
  std::size_t size() const noexcept { return bytes_.size() - read_; }  // in bytes

  // The most that post() adds to size() for this record.
  static std::size_t size_for(const routed_record& record) noexcept {
    return sizeof(header) + sizeof(thread_label) + description_of(record).size() +
           record.items.size();
  }

  SOTTO_DETAIL_OUTLINE void post(const routed_record& record) {
    const std::string_view description = description_of(record);
    const bool has_label = bytes_.empty() || record.thread.id != last_thread_ ||
                           record.thread.process != last_process_;
    char* at = store(
        bytes_.reserve(size_for(record)),
        header{record.site_lasts ? &record.origin : nullptr, record.time, record.destination,
               static_cast<std::uint32_t>(description.size() + record.items.size()), has_label});
    if (has_label) at = store(at, record.thread);
    bytes_.commit(at);
    append_text(bytes_, description);
    append_text(bytes_, record.items);
    last_thread_ = record.thread.id;
    last_process_ = record.thread.process;
    ++count_;
  }

  // The oldest record, which is valid until the next call of any function but discard().
  SOTTO_DETAIL_OUTLINE routed_record front() {
    const char* at = bytes_.data() + read_;
    const auto head = load<header>(at);
    at += sizeof head;
    if (head.has_label) {
      label_ = load<thread_label>(at);
      at += sizeof label_;
    }
    front_end_ = static_cast<std::size_t>(at - bytes_.data()) + head.size;
    item_reader items({at, head.size});
    if (!head.origin) own_site_.assign(read_site(items).value_or(site{}));
    return {{head.origin ? *head.origin : own_site_, label_, head.time, items.rest()},
            head.destination,
            head.origin != nullptr};
  }

  // Removes the record that front() has given.
  SOTTO_DETAIL_OUTLINE void pop() noexcept {
    read_ = front_end_;
    if (count_ != 0 && --count_ != 0) return;
    bytes_.clear();
    read_ = 0;
  }

  SOTTO_DETAIL_COLD void discard() noexcept {
    bytes_.truncate(0);
    count_ = read_ = front_end_ = 0;
  }

 private:
  struct header {
    const prepared_site* origin;  // null if it does not last
    std::int64_t time;
    route destination;
    std::uint32_t size;
    bool has_label;
  };

  static std::string_view description_of(const routed_record& record) noexcept {
    return record.site_lasts ? std::string_view() : record.origin.description();
  }

  buffer bytes_;
  std::size_t count_ = 0;
  std::uint32_t last_thread_ = 0;
  std::uint32_t last_process_ = 0;

  std::size_t read_ = 0;
  std::size_t front_end_ = 0;
  thread_label label_;
  prepared_site own_site_;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
