// The process's map of source files, by the hash of __FILE__ that each slot has from its compiler.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "../base/array.hpp"
#include "../base/concat.hpp"
#include "../output/output.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

struct owned_channel {
  std::string_view name;
  channel_owner* owner;
  route bit;
};

// A source file, or one channel in it.
struct known_file {
  // These never change, and may be read without a lock.
  std::string name;
  std::string channel;
  std::uint64_t hash = 0;
  std::size_t number = 0;      // files are numbered from 0, in the order in which they were seen
  known_file* next = nullptr;  // set before size() includes the next one

  known_file* next_in_bucket = nullptr;
  level floor = level::all;  // the lowest that it has been compiled with
  route owner_bit = 0;       // of the output that owns the channel, if any
  default_threshold fallback{};

  SOTTO_DETAIL_COLD std::string full_name() const {
    return concat({name, channel.empty() ? "" : "@", channel});
  }
};

// Not thread-safe. A file stays in place for as long as the map does.
class known_files {
 public:
  known_files() = default;
  known_files(const known_files&) = delete;
  known_files& operator=(const known_files&) = delete;
  ~known_files() {
    while (first_) delete std::exchange(first_, first_->next);
  }

  std::size_t size() const noexcept { return size_; }
  known_file* first() const noexcept { return first_; }

  // Names that share a hash are told apart.
  SOTTO_DETAIL_OUTLINE known_file* find(std::uint64_t hash, std::string_view name,
                                        std::string_view channel) const noexcept {
    known_file* each = buckets_.empty() ? nullptr : bucket_of(hash);
    while (each && (each->hash != hash || std::string_view(each->name) != name ||
                    std::string_view(each->channel) != channel)) {
      each = each->next_in_bucket;
    }
    return each;
  }

  SOTTO_DETAIL_COLD known_file& add(std::uint64_t hash, std::string_view name,
                                    std::string_view channel) {
    if (size_ == buckets_.size()) grow();
    auto* added = new known_file{concat({name}), concat({channel}), hash, size_++};
    added->next_in_bucket = std::exchange(bucket_of(hash), added);
    (last_ ? last_->next : first_) = added;
    return *(last_ = added);
  }

 private:
  known_file*& bucket_of(std::uint64_t hash) const noexcept {
    return buckets_[hash % buckets_.size()];
  }

  SOTTO_DETAIL_COLD void grow() {
    buckets_.truncate(0);
    while (buckets_.size() < 2 * size_ + 63) buckets_.push_back(nullptr);
    for (known_file* each = first_; each; each = each->next)
      each->next_in_bucket = std::exchange(bucket_of(each->hash), each);
  }

  array<known_file*> buckets_;
  known_file* first_ = nullptr;
  known_file* last_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
