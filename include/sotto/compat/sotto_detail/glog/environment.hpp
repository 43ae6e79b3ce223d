// Reads the GLOG_ environment variables into glog's flags, once, as the program starts.
#pragma once

#include <atomic>
#include <new>
#include <string>
#include <string_view>
#include <type_traits>

#include "../../../detail/platform/host.hpp"
#include "../../../detail/platform/process.hpp"
#include "../level_list.hpp"
#include "flag_source.hpp"

namespace sotto::inline SOTTO_DETAIL_ABI::detail {

// RAW_VLOG reads the flags that are texts through this, since an allocator may run it before they
// have been made.
SOTTO_DETAIL_EXPORT inline constinit std::atomic<const glog_texts*> started_glog_texts{nullptr};

template <class Number>
SOTTO_DETAIL_COLD void read_glog_variable(const char* variable, Number& flag) {
  const std::string_view text = trim(environment_value(variable));
  if constexpr (std::is_same_v<Number, bool>) {
    if (!is_in_environment(variable)) return;
    flag = text.empty() || std::string_view("tTyY1").find(text[0]) != std::string_view::npos;
  } else if (const std::optional<int> number = parse_signed(text)) {
    flag = static_cast<Number>(*number);
  } else if (!text.empty()) {
    warn({variable, ": '", text, "' is not a whole number"});
  }
}

SOTTO_DETAIL_DIALECT_END_BODY glog_texts& start_glog_flags(void* storage) {
  glog_texts& texts = *new (storage) glog_texts;
  read_glog_variable("GOOGLE_LOGTOSTDERR", FLAGS_logtostderr);
  read_glog_variable("GOOGLE_ALSOLOGTOSTDERR", FLAGS_alsologtostderr);
#define SOTTO_DETAIL_FLAG(space, type, name, initial, help) \
  read_glog_variable("GLOG_" #name, FLAGS_##name);
  SOTTO_DETAIL_GLOG_NUMBERS(SOTTO_DETAIL_FLAG)
#undef SOTTO_DETAIL_FLAG
#define SOTTO_DETAIL_FLAG(name, help) texts.name = environment_value("GLOG_" #name);
  SOTTO_DETAIL_GLOG_TEXTS(SOTTO_DETAIL_FLAG)
#undef SOTTO_DETAIL_FLAG
  started_glog_texts.store(&texts);
  return texts;
}

}  // namespace sotto::inline SOTTO_DETAIL_ABI::detail
