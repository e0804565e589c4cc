// Everything that differs between Linux and macOS, or between x86 and Arm.
#pragma once

#include <sys/stat.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace aiglab {

struct Kernels;

// Memory straight from the system: a read-only file, or zeros.
class Mapping {
 public:
  static Mapping of_file(int descriptor, size_t size);
  static Mapping of_zeros(size_t bytes);
  Mapping(Mapping&& other) noexcept : bytes_(other.bytes_) { other.bytes_ = {}; }
  ~Mapping();

  std::span<uint8_t> bytes() const { return bytes_; }
  // Brings every page in now, large ones if possible, so that no measurement pays for it later.
  void make_resident() { make_resident(bytes_); }
  void make_resident(std::span<const uint8_t> part);
  // Returns the pages of a mapping of zeros to the system. They come back when they are next touched.
  void give_back();
  // Keeps the addresses, with nothing behind them.
  void vacate();
  // Puts writable memory behind the vacated pages that hold `part`, and returns those pages.
  std::span<uint8_t> occupy(std::span<const uint8_t> part);

 private:
  Mapping(std::span<uint8_t> bytes, bool writable) : bytes_(bytes), writable_(writable) {}
  std::span<uint8_t> pages_of(std::span<const uint8_t> part) const;

  std::span<uint8_t> bytes_;
  bool writable_ = false;
};

// The instruction sets that this CPU runs, the fastest first.
std::vector<const Kernels*> usable_kernels();

// The physical performance cores that this process may use, within its container's quota.
int default_threads();

// What this process could hold without the host or its container running short.
std::optional<uint64_t> available_bytes();

struct Resident {
  uint64_t now, peak;
};
std::optional<Resident> resident_bytes();

double monotonic_ms();

// Tells the CPU that this thread is waiting in a loop.
inline void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  __asm__ volatile("isb");
#endif
}

// Makes a file's reads go round the page cache, or through it again. False if the filesystem refuses.
bool set_direct_reads(int descriptor, bool on);
// These two are advice, which only Linux takes.
void drop_cached_pages(int descriptor, size_t offset, size_t bytes);
void stop_system_read_ahead(int descriptor);
int64_t modified_ns(const struct stat& file);

}  // namespace aiglab
