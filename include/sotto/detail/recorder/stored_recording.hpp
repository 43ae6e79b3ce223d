// A recording as other processes find it in a folder: whether it is live, how its run ended, and
// giving back the space that it does not use.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "../platform/file_space.hpp"
#include "../platform/folder.hpp"
#include "../record/span_slot.hpp"
#include "recording.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// An open recording, with a copy of its header. It is false if anything else is at the path, a
// symbolic link included. The file may hold any bytes. An object belongs to one thread, but several
// processes may work on one file at once.
class stored_recording {
 public:
  SOTTO_DETAIL_COLD explicit stored_recording(const std::string& path)
      : path_(path), status_(link_status_of(path).value_or(file_status{})) {
    if (status_.regular) file_ = file(path, file::mode::read);
    if (file_) read_at(file_, 0, &header_, sizeof header_);
  }
  SOTTO_DETAIL_COLD ~stored_recording() = default;

  explicit operator bool() const noexcept {
    return std::string_view(header_.magic, sizeof header_.magic) == recording_magic;
  }

  const recording_header& header() const noexcept { return header_; }
  const file_status& status() const noexcept { return status_; }
  std::uint64_t space() const noexcept { return space_taken(file_); }

  // A process holds the lock on its recording for as long as it may write to it.
  bool is_live() const noexcept { return file_.is_locked(); }

  SOTTO_DETAIL_COLD void mark(run_ending ending) const noexcept {
    write_byte_at(open_to_write(), offsetof(recording_header, ending),
                  static_cast<std::uint8_t>(ending));
  }

  // Punches holes where the file holds nothing that a reader needs. The recording must have ended.
  // The file keeps its size and its time, so a reader that has it mapped notices nothing.
  SOTTO_DETAIL_COLD void trim() const noexcept {
    if (header_.trimming.load() == trim_stage::done || !has_known_layout()) return;
    const file target = open_to_write();
    const std::int64_t modified = modification_time(path_);
    // Readers must hear of the holes before they appear. Other writers must not skip the work, and
    // count the whole size against the budget, until it is finished.
    if (!set_stage(target, trim_stage::begun)) return;
    release_unused(target);
    set_stage(target, trim_stage::done);
    set_modification_time(target, modified);
  }

 private:
  std::uint64_t directory_offset() const noexcept {
    return sizeof(recording_header) + header_.sites_capacity;
  }
  std::uint64_t pages_offset() const noexcept {
    return directory_offset() + header_.page_count * sizeof(chunk_entry);
  }

  bool has_known_layout() const noexcept {
    constexpr std::uint64_t limit = std::uint64_t{1} << 31;  // so that no sum below overflows
    return header_.version.load() == recording_version &&
           (header_.sites_capacity | header_.page_size | header_.page_count) < limit &&
           header_.sites_size.load() <= header_.sites_capacity &&
           pages_offset() + header_.page_count * header_.page_size <= status_.size;
  }

  // The result is closed if another file has come to the path meanwhile.
  SOTTO_DETAIL_COLD file open_to_write() const noexcept {
    file target = open_for_update(path_);
    const auto opened = target.status();
    if (!opened || opened->identity != status_.identity) return {};
    return target;
  }

  static bool set_stage(const file& target, trim_stage stage) noexcept {
    return write_byte_at(target, offsetof(recording_header, trimming),
                         static_cast<std::uint8_t>(stage));
  }

  // Releases the gaps between the chunks, and the unused end of each other part.
  SOTTO_DETAIL_COLD void release_unused(const file& target) const noexcept {
    std::uint64_t end_of_records = pages_offset();
    std::uint64_t end_of_entries = directory_offset();
    constexpr std::size_t batch = 32;
    chunk_entry entries[batch]{};
    for (std::uint64_t page = 0; page < header_.page_count; ++page) {
      const std::uint64_t offset = directory_offset() + page * sizeof(chunk_entry);
      const std::uint64_t index = page % batch;
      if (index == 0 && read_at(file_, offset, entries, sizeof entries) != sizeof entries) return;
      if (entries[index].serial.load() == 0) continue;
      const std::uint64_t size = entries[index].size.load();
      const std::uint64_t start = pages_offset() + page * header_.page_size;
      if (size > status_.size) return;
      release_blocks(target, end_of_records, start);
      if (start + size > end_of_records) end_of_records = start + size;
      end_of_entries = offset + sizeof(chunk_entry);
    }
    if (const std::uint64_t slot_count = header_.span_slots.load(); slot_count != 0) {
      const std::uint64_t start = pages_offset() + header_.page_count * header_.page_size;
      release_blocks(target, end_of_records, start);
      end_of_records = start + slot_count * sizeof(span_slot);
    }
    release_blocks(target, end_of_records, status_.size);
    release_blocks(target, end_of_entries, pages_offset());
    release_blocks(target, sizeof(recording_header) + header_.sites_size.load(),
                   directory_offset());
  }

  std::string path_;
  file_status status_;
  file file_;
  recording_header header_{};
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
