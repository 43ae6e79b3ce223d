// Scratch files, and the text read back from them.
//
//   const support::scratch_folder folder;
//   run_scenario("logs", {.env = {{"SOTTO_FILE", folder / "app.log"}}});
//   CHECK(support::read_lines(folder / "app.log").size() == 3);
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace support {

// A new empty folder, removed with its content when this object is destroyed.
class scratch_folder {
 public:
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder();

  const std::filesystem::path& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

// A missing file reads as empty.
std::string read_file(const std::filesystem::path& path);
std::vector<std::string> read_lines(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view content);

// The lines of `text`, without their newlines.
std::vector<std::string> lines_of(std::string_view text);
bool contains(std::string_view text, std::string_view part);
std::size_t count(std::string_view text, std::string_view part);

}  // namespace support
