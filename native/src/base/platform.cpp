#include "base/platform.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#ifdef __APPLE__
#include <mach/mach.h>
#include <sys/sysctl.h>
#else
#include <sched.h>
#include <sys/auxv.h>
#endif
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "base/text.h"
#include "kernels/kernels.h"

namespace aiglab {
namespace {

constexpr int64_t kNanoseconds = 1'000'000'000;

Refusal cannot_map(size_t bytes) {
  return {"out_of_memory", format("The system refused %zu bytes of memory (%s).", bytes, strerror(errno)),
          "Choose a smaller model or context, or raise the limit (ulimit -v)."};
}

// Reading a mapped page that the file no longer has raises SIGBUS.
void explain_bus_error(int) {
  constexpr char kText[] = "aiglab engine: The model file was cut short or became unreadable while it was in use.\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kText, sizeof kText - 1);
  _exit(3);
}

}  // namespace

Mapping Mapping::of_file(int descriptor, size_t size) {
  void* start = size ? mmap(nullptr, size, PROT_READ, MAP_SHARED, descriptor, 0) : nullptr;
  if (start == MAP_FAILED) throw cannot_map(size);
  signal(SIGBUS, explain_bus_error);
  return {{static_cast<uint8_t*>(start), size}, false};
}

Mapping Mapping::of_zeros(size_t bytes) {
  void* start = bytes ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0) : nullptr;
  if (start == MAP_FAILED) throw cannot_map(bytes);
  return {{static_cast<uint8_t*>(start), bytes}, true};
}

Mapping::~Mapping() {
  if (!bytes_.empty()) munmap(bytes_.data(), bytes_.size());
}

std::span<uint8_t> Mapping::pages_of(std::span<const uint8_t> part) const {
  const size_t page = sysconf(_SC_PAGESIZE), offset = part.data() - bytes_.data(), first = offset / page * page;
  return {bytes_.data() + first, (offset + part.size() - first + page - 1) / page * page};
}

void Mapping::make_resident(std::span<const uint8_t> part) {
  const std::span<uint8_t> pages = pages_of(part);
#ifdef MADV_HUGEPAGE
  madvise(bytes_.data(), bytes_.size(), MADV_HUGEPAGE);
#else
  madvise(pages.data(), pages.size(), MADV_WILLNEED);
#endif
  volatile uint8_t* const start = pages.data();
  for (size_t at = 0, page = sysconf(_SC_PAGESIZE); at < pages.size(); at += page) {
    if (writable_) {
      start[at] = 0;
    } else {
      [[maybe_unused]] const uint8_t touched = start[at];
    }
  }
}

// Mapping anew frees the pages at once on both systems, which madvise does not on macOS.
void Mapping::give_back() {
  if (mmap(bytes_.data(), bytes_.size(), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0) ==
      MAP_FAILED)
    throw cannot_map(bytes_.size());
}

void Mapping::vacate() {
  if (mmap(bytes_.data(), bytes_.size(), PROT_NONE, MAP_PRIVATE | MAP_ANON | MAP_FIXED, -1, 0) == MAP_FAILED)
    throw cannot_map(bytes_.size());
}

std::span<uint8_t> Mapping::occupy(std::span<const uint8_t> part) {
  const std::span<uint8_t> pages = pages_of(part);
  if (mprotect(pages.data(), pages.size(), PROT_READ | PROT_WRITE) != 0) throw cannot_map(pages.size());
  return pages;
}

double monotonic_ms() {
  timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e3 + time.tv_nsec / 1e6;
}

#ifdef __APPLE__

namespace {

// 0 if the system has no such value.
uint64_t system_value(const char* name) {
  uint64_t value = 0;
  size_t size = sizeof value;
  return sysctlbyname(name, &value, &size, nullptr, 0) == 0 ? value : 0;
}

// Every Arm Mac has them.
[[maybe_unused]] bool has_dot_products() { return true; }
[[maybe_unused]] bool has_matrix_products() { return system_value("hw.optional.arm.FEAT_I8MM"); }
// On an M3, others have measured a matrix product as no faster than the two dot products that it replaces. Pairing up
// its operands is then a loss, so a Mac uses these kernels only when asked to.
[[maybe_unused]] constexpr bool kPrefersMatrixProducts = false;

}  // namespace

int default_threads() {
  const uint64_t performance_cores = system_value("hw.perflevel0.physicalcpu");
  return std::max<int>(1, performance_cores ? performance_cores : system_value("hw.physicalcpu"));
}

// macOS compresses or swaps other programs to make room, so only wired pages are out of reach.
std::optional<uint64_t> available_bytes() {
  vm_statistics64_data_t pages;
  mach_msg_type_number_t count = HOST_VM_INFO64_COUNT;
  const uint64_t total = system_value("hw.memsize");
  if (!total || host_statistics64(mach_host_self(), HOST_VM_INFO64, (host_info64_t)&pages, &count) != KERN_SUCCESS)
    return std::nullopt;
  return total - uint64_t(pages.wire_count) * getpagesize();
}

std::optional<Resident> resident_bytes() {
  mach_task_basic_info_data_t task;
  mach_msg_type_number_t count = MACH_TASK_BASIC_INFO_COUNT;
  if (task_info(mach_task_self(), MACH_TASK_BASIC_INFO, (task_info_t)&task, &count) != KERN_SUCCESS)
    return std::nullopt;
  return Resident{task.resident_size, task.resident_size_max};
}

#else

namespace {

// A file of /proc or /sys, or nothing.
std::string read_text(const std::string& path) {
  char text[16384];
  FILE* file = fopen(path.c_str(), "r");
  if (!file) return "";
  const size_t size = fread(text, 1, sizeof text, file);
  fclose(file);
  return {text, size};
}

// The number that follows `label`. Limits of "max" and -1 are no numbers.
std::optional<uint64_t> number_in(const std::string& text, const char* label = "") {
  const size_t found = text.find(label);
  const size_t start = found == text.npos ? found : text.find_first_not_of(" \t", found + strlen(label));
  if (start == text.npos || text[start] < '0' || text[start] > '9') return std::nullopt;
  return strtoull(&text[start], nullptr, 10);
}

// Where limits on this process may stand: its cgroup and those above it, in v2 and in the controller's own tree (v1).
std::vector<std::string> cgroup_folders(const std::string& controller) {
  std::vector<std::string> folders;
  const std::string memberships = read_text("/proc/self/cgroup");
  for (const std::string& tree : {controller, std::string()}) {
    folders.push_back("/sys/fs/cgroup/" + tree + "/");
    for (std::string_view line : split(memberships, "\n")) {
      const size_t found = line.find(":" + tree + ":");
      if (found == line.npos) continue;
      for (std::string_view name : split(line.substr(found + tree.size() + 2), "/"))
        folders.push_back(folders.back() + std::string(name) + "/");
    }
  }
  return folders;
}

// Whether a list such as "0-3,8" holds the CPU.
bool lists(const std::string& list, int cpu) {
  for (std::string_view range : split(list, ",\n")) {
    int first = 0, last = 0;
    const int found = sscanf(std::string(range).c_str(), "%d-%d", &first, &last);
    if (found >= 1 && cpu >= first && cpu <= (found == 2 ? last : first)) return true;
  }
  return false;
}

int performance_cores() {
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) != 0) return sysconf(_SC_NPROCESSORS_ONLN);
  const std::string intel_efficiency_cores = read_text("/sys/devices/cpu_atom/cpus");
  std::string counted_siblings;
  std::vector<uint64_t> capacities;
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    if (!CPU_ISSET(cpu, &allowed) || lists(counted_siblings, cpu)) continue;
    const std::string folder = format("/sys/devices/system/cpu/cpu%d/", cpu);
    counted_siblings += read_text(folder + "topology/thread_siblings_list");
    const uint64_t capacity = number_in(read_text(folder + "cpu_capacity")).value_or(1024);
    capacities.push_back(lists(intel_efficiency_cores, cpu) ? 0 : capacity);
  }
  const uint64_t best = *std::max_element(capacities.begin(), capacities.end());
  return std::count_if(capacities.begin(), capacities.end(),
                       [&](uint64_t capacity) { return 3 * capacity >= 2 * best; });
}

[[maybe_unused]] bool has_dot_products() {
  constexpr unsigned long kAsimdDotProduct = 1 << 20;
  return getauxval(AT_HWCAP) & kAsimdDotProduct;
}

[[maybe_unused]] bool has_matrix_products() {
  constexpr unsigned long kI8mm = 1 << 13;
  return getauxval(AT_HWCAP2) & kI8mm;
}

[[maybe_unused]] constexpr bool kPrefersMatrixProducts = true;

}  // namespace

int default_threads() {
  uint64_t threads = performance_cores();
  for (const std::string& folder : cgroup_folders("cpu")) {
    const std::string limit = read_text(folder + "cpu.max") + read_text(folder + "cpu.cfs_quota_us") + " " +
                              read_text(folder + "cpu.cfs_period_us");
    const auto quota = number_in(limit), period = number_in(limit, " ");
    if (quota && period > 0) threads = std::min(threads, *quota / *period);
  }
  return std::max<int>(1, threads);
}

std::optional<uint64_t> available_bytes() {
  const auto available_kb = number_in(read_text("/proc/meminfo"), "MemAvailable:");
  if (!available_kb) return std::nullopt;
  uint64_t available = *available_kb * 1024;
  for (const std::string& folder : cgroup_folders("memory")) {
    const auto limit = number_in(read_text(folder + "memory.max") + read_text(folder + "memory.limit_in_bytes"));
    if (!limit) continue;
    // The page cache counts against the limit, but yields.
    const std::string usage = "\n" + read_text(folder + "memory.stat");
    const uint64_t held = number_in(usage, "\nanon ").value_or(number_in(usage, "\ntotal_rss ").value_or(0));
    available = std::min(available, *limit - std::min(*limit, held));
  }
  return available;
}

std::optional<Resident> resident_bytes() {
  const std::string status = read_text("/proc/self/status");
  const auto now_kb = number_in(status, "VmRSS:"), peak_kb = number_in(status, "VmHWM:");
  if (!now_kb || !peak_kb) return std::nullopt;
  return Resident{*now_kb * 1024, *peak_kb * 1024};
}

#endif

#ifdef __APPLE__

bool set_direct_reads(int descriptor, bool on) { return fcntl(descriptor, F_NOCACHE, on ? 1 : 0) == 0; }
void drop_cached_pages(int, size_t, size_t) {}
void stop_system_read_ahead(int) {}
int64_t modified_ns(const struct stat& file) {
  return file.st_mtimespec.tv_sec * kNanoseconds + file.st_mtimespec.tv_nsec;
}

#else

bool set_direct_reads(int descriptor, bool on) { return fcntl(descriptor, F_SETFL, on ? O_DIRECT : 0) == 0; }
void drop_cached_pages(int descriptor, size_t offset, size_t bytes) {
  posix_fadvise(descriptor, offset, bytes, POSIX_FADV_DONTNEED);
}
void stop_system_read_ahead(int descriptor) { posix_fadvise(descriptor, 0, 0, POSIX_FADV_RANDOM); }
int64_t modified_ns(const struct stat& file) { return file.st_mtim.tv_sec * kNanoseconds + file.st_mtim.tv_nsec; }

#endif

std::vector<const Kernels*> usable_kernels() {
  std::vector<const Kernels*> usable;
#if defined(__x86_64__)
  unsigned eax, ebx, ecx, edx;
  const bool has_f16c = __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (ecx & bit_F16C);
  if (has_f16c && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    if (__builtin_cpu_supports("avx512vnni") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
      usable.push_back(&kAvx512Kernels);
    usable.push_back(&kAvx2Kernels);
  }
#elif defined(__aarch64__)
  if (has_dot_products()) usable.push_back(&kNeonDotprodKernels);
  if (has_dot_products() && has_matrix_products())
    usable.insert(kPrefersMatrixProducts ? usable.begin() : usable.end(), &kNeonI8mmKernels);
#endif
  usable.push_back(&kScalarKernels);
  return usable;
}

}  // namespace aiglab
