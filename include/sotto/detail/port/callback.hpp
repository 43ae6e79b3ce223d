// A function of the program's that the back end keeps, such as on_rotate.
//
// It stands in for a shared std::function, because <functional> is slow to compile and every
// header-only source file compiles the back end.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "../base/compiler.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// What the function has captured may log as it is destroyed. So the last pointer to a callback must
// be dropped, as the callback must be called, under none of sotto's locks.
template <class Argument>
class callback {
 public:
  virtual ~callback() = default;
  virtual void call(const Argument& argument) = 0;
};

// It gets the path of each finished file.
using rotation_callback = std::shared_ptr<callback<std::string>>;

// Copies a std::function into a callback. The result is null if the function is empty.
template <class Argument, class Function>
std::shared_ptr<callback<Argument>> make_callback(const Function& function) {
  struct adapter final : callback<Argument> {
    explicit adapter(Function wrapped) : target(std::move(wrapped)) {}
    void call(const Argument& argument) override { target(argument); }
    Function target;
  };
  if (!function) return nullptr;
  // make_shared would give a plugin one of g++'s unique symbols, and dlclose would not unload it.
  return std::shared_ptr<callback<Argument>>(new adapter(function));
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
