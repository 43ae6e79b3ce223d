// Keys and values of the calling thread, which the default pattern and %& print.
#pragma once

#include <map>
#include <string>

#include "dialect/shared.hpp"

namespace spdlog {

// Each thread has one map for all modules, and only that thread uses it, so there is no lock.
class mdc {
 public:
  using mdc_map_t = std::map<std::string, std::string>;

  static void put(const std::string& key, const std::string& value) { get_context()[key] = value; }
  static void remove(const std::string& key) { get_context().erase(key); }
  static void clear() { get_context().clear(); }

  // Empty if there is none.
  static std::string get(const std::string& key) {
    const auto found = get_context().find(key);
    return found == get_context().end() ? std::string() : found->second;
  }

  static mdc_map_t& get_context() {
    auto& finder = dialect::shared::get().find_thread_keys;
    if (!finder.load(std::memory_order_acquire))
      finder.store(dialect::process_wide<home>::get().find, std::memory_order_release);
    return *static_cast<mdc_map_t*>(finder.load(std::memory_order_acquire)(true));
  }

  // Null if this thread has no keys. Not in spdlog.
  static const mdc_map_t* find_context() {
    const auto finder = dialect::shared::get().find_thread_keys.load(std::memory_order_acquire);
    return finder ? static_cast<const mdc_map_t*>(finder(false)) : nullptr;
  }

 private:
  // Every module reaches the variables of the one that made this.
  struct home {
    static constexpr const char* shared_name = "spdlog mdc ";

    void* (*find)(bool makes) = [](bool makes) -> void* {
      static constinit thread_local mdc_map_t* known = nullptr;
      struct owner {
        owner() { known = &keys; }
        ~owner() { known = nullptr; }
        mdc_map_t keys;
      };
      if (!makes) return known && !known->empty() ? known : nullptr;
      static thread_local owner mine;
      return &mine.keys;
    };
  };
};

}  // namespace spdlog
