#include "scanner.hpp"

#include <array>
#include <fstream>
#include <sotto/log.hpp>
#include <string_view>
#include <system_error>

namespace fs = std::filesystem;

namespace {

bool looks_binary(std::istream& file) {
  std::array<char, 1024> start{};
  file.read(start.data(), start.size());
  const std::string_view bytes(start.data(), static_cast<std::size_t>(file.gcount()));
  file.clear();
  file.seekg(0);
  return bytes.find('\0') != std::string_view::npos;
}

bool add_file(const fs::path& path, word_index& index) {
  SOTTO_CONTEXT("{}", path.string());
  std::ifstream file(path, std::ios::binary);
  if (!file) {
    SOTTO_PLOG(WARNING) << "cannot open";
    return false;
  }
  if (looks_binary(file)) {
    SOTTO_VLOG(1, "skipped: not text");
    return false;
  }
  const std::size_t words = index.add(file);
  SOTTO_VLOG(1, "read").with("words", words);
  return true;
}

}  // namespace

std::size_t scan(const fs::path& folder, word_index& index) {
  std::size_t files = 0;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.') || name == "build" || entry.is_symlink()) {
      SOTTO_VLOG(2) << "passing over " << entry.path();
    } else if (entry.is_directory()) {
      files += scan(entry.path(), index);
    } else if (entry.is_regular_file() && add_file(entry.path(), index)) {
      ++files;
    }
  }
  SOTTO_LOG_IF(WARNING, error, "cannot list {}: {}", folder.string(), error.message());
  return files;
}
