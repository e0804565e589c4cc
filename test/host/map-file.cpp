// Maps a file and closes it, as an engine does with its weights. It reads every page when a line arrives.
#include <cstdio>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

int main(int, char** arguments) {
  const int file = open(arguments[1], O_RDONLY);
  const off_t size = lseek(file, 0, SEEK_END);
  void* const mapping = mmap(nullptr, size, PROT_READ, MAP_SHARED, file, 0);
  if (mapping == MAP_FAILED) return 1;
  close(file);
  for (long sum = 0;;) {
    std::printf("%ld\n", sum);
    std::fflush(stdout);
    if (std::getchar() == EOF) return 0;
    for (off_t at = 0; at < size; at += 4096) sum += static_cast<const char*>(mapping)[at];
  }
}
