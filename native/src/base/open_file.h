// A model's file: mapped, and kept open so that parts of it can be read instead.
#pragma once

#include <sys/stat.h>

#include "base/platform.h"

namespace aiglab {

// Direct reads start and end on multiples of this, in the file and in memory. No common disk has larger sectors.
constexpr size_t kSector = 4096;

class OpenFile {
 public:
  explicit OpenFile(const std::string& path);
  OpenFile(const OpenFile&) = delete;
  ~OpenFile();

  Mapping& mapping() { return *mapping_; }
  std::span<const uint8_t> bytes() const { return mapping_->bytes(); }
  bool contains(const uint8_t* byte) const { return byte >= bytes().data() && byte < bytes().data() + bytes().size(); }

  // Makes reads go round the page cache. False if the filesystem will not have it.
  bool read_directly();
  // Reads the sectors that hold `part` of bytes(), and returns how many bytes that took. Any thread may call it.
  size_t read(std::span<const uint8_t> part, uint8_t* sectors) const;
  // Replaces the mapping by memory of our own that holds those of `parts` that lie in this file, at the same addresses,
  // and nothing else. Unlike a file's pages, it cannot be dropped. True if it is also locked against swapping.
  bool keep_only(std::span<const std::span<const uint8_t>> parts);

  // Refuses if the file was written to since it was opened.
  void check_unchanged() const;

 private:
  std::string path_;
  int descriptor_;
  struct stat opened_;
  std::optional<Mapping> mapping_;
  bool is_direct_ = false;
};

}  // namespace aiglab
