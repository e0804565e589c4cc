#include "base/open_file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/text.h"

namespace aiglab {

OpenFile::OpenFile(const std::string& path) : path_(path), descriptor_(open(path.c_str(), O_RDONLY | O_NONBLOCK)) {
  if (descriptor_ < 0 || fstat(descriptor_, &opened_) != 0) {
    throw Refusal{errno == ENOENT ? "model_not_found" : "unreadable_input",
                  format("Cannot open %s (%s).", path.c_str(), strerror(errno)), "Check the path and its permissions."};
  }
  mapping_.emplace(Mapping::of_file(descriptor_, S_ISREG(opened_.st_mode) ? opened_.st_size : 0));
}

OpenFile::~OpenFile() { close(descriptor_); }

bool OpenFile::read_directly() {
  // Some filesystems take the flag, and then refuse the read.
  alignas(kSector) uint8_t sector[kSector];
  is_direct_ = set_direct_reads(descriptor_, true) && pread(descriptor_, sector, kSector, 0) > 0;
  if (!is_direct_) set_direct_reads(descriptor_, false);
  return is_direct_;
}

size_t OpenFile::read(std::span<const uint8_t> part, uint8_t* sectors) const {
  const size_t offset = part.data() - bytes().data(), first = offset / kSector * kSector;
  const size_t needed = offset + part.size() - first, whole = (needed + kSector - 1) / kSector * kSector;
  size_t done = 0;
  while (done < needed) {
    const ssize_t count = pread(descriptor_, sectors + done, std::min<size_t>(whole - done, 1 << 30), first + done);
    if (count > 0) {
      done += count;
    } else if (count == 0 || errno != EINTR) {
      const std::string cause = count == 0 ? "it ends there" : strerror(errno);
      check_unchanged();
      throw Refusal{"unreadable_input",
                    format("Cannot read %s at byte %zu (%s).", path_.c_str(), first + done, cause.c_str()),
                    "Check the disk, and run again."};
    }
  }
  // The caller keeps what it read, and a second copy would only push other things out of memory.
  if (!is_direct_) drop_cached_pages(descriptor_, first, whole);
  return done;
}

bool OpenFile::keep_only(std::span<const std::span<const uint8_t>> parts) {
  stop_system_read_ahead(descriptor_);
  mapping_->vacate();
  bool is_locked = true;
  for (std::span<const uint8_t> part : parts) {
    if (!contains(part.data())) continue;
    const std::span<uint8_t> pages = mapping_->occupy(part);
    read({pages.data(), std::min<size_t>(pages.size(), bytes().data() + bytes().size() - pages.data())}, pages.data());
    is_locked = is_locked && mlock(pages.data(), pages.size()) == 0;
  }
  return is_locked;
}

void OpenFile::check_unchanged() const {
  struct stat now;
  if (fstat(descriptor_, &now) == 0 && now.st_size == opened_.st_size && modified_ns(now) == modified_ns(opened_))
    return;
  throw Refusal{"changed_midway", path_ + " changed while the engine was using it.",
                "Start again, and leave the file alone during a run."};
}

}  // namespace aiglab
