// The little of tvm-ffi that sotto uses.
#pragma once

#include <exception>
#include <string>

struct TVMFFIByteArray {
  std::string text;
};

inline const TVMFFIByteArray* frames_at(const char* file, int line) {
  static TVMFFIByteArray frames;
  frames.text = std::string(file) + ':' + std::to_string(line);
  return &frames;
}

#ifdef TVM_RUNTIME_DLL
#define TVM_FFI_VERSION_MAJOR 0
inline const TVMFFIByteArray* TVMFFIBacktrace(const char* file, int line, const char*, int) {
  return frames_at(file, line);
}
#else
inline const TVMFFIByteArray* TVMFFITraceback(const char* file, int line, const char*) {
  return frames_at(file, line);
}
#endif

namespace tvm::ffi {

struct Error : std::exception {
  Error(std::string kind, std::string message, const TVMFFIByteArray* frames)
      : parts(std::move(kind) + "|" + std::move(message) + "|" + frames->text) {}
  const char* what() const noexcept override { return parts.c_str(); }

  std::string parts;
};

struct EnvErrorAlreadySet {};

}  // namespace tvm::ffi
