#include "base/text.h"

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <utility>

namespace aiglab {

Refusal bad_usage(std::string message) { return {"bad_usage", message, "See `aiglab engine --help`."}; }

Refusal bad_model(std::string message) {
  return {"bad_model", message, "Download or convert the model again, and compare its digest with the publisher's."};
}

Refusal unsupported_model(std::string message) {
  return {"unsupported_model", message, "Measure this file with --runtime llama-server or --runtime ollama."};
}

Refusal cannot_write(const std::string& path) {
  return {"cannot_write", format("Cannot write %s (%s).", path.c_str(), strerror(errno)), "Choose another place."};
}

std::string format(const char* pattern, ...) {
  va_list arguments, again;
  va_start(arguments, pattern);
  va_copy(again, arguments);
  std::string text(vsnprintf(nullptr, 0, pattern, arguments), '\0');
  vsnprintf(text.data(), text.size() + 1, pattern, again);
  va_end(again);
  va_end(arguments);
  return text;
}

void log(const std::string& line) { fprintf(stderr, "aiglab engine: %s\n", line.c_str()); }

std::string in_quotes(std::string_view text) {
  constexpr size_t kLongest = 80;
  std::string shown = "'";
  for (char c : text.substr(0, kLongest)) shown += c >= ' ' && c <= '~' ? c : '?';
  return shown + (text.size() > kLongest ? "...'" : "'");
}

std::string read_ascii(const std::string& path) {
  constexpr size_t kMostBytes = 1 << 26;
  FILE* file = fopen(path.c_str(), "rb");
  std::string text;
  char piece[4096];
  for (size_t size; file && text.size() <= kMostBytes && (size = fread(piece, 1, sizeof piece, file)) > 0;)
    text.append(piece, size);
  const int error = !file || ferror(file) ? errno : text.size() > kMostBytes ? EFBIG : 0;
  if (file) fclose(file);
  if (error)
    throw Refusal{"unreadable_input", format("Cannot read %s (%s).", path.c_str(), strerror(error)), "Check the path."};

  // Windows tools may add a byte-order mark, and PowerShell writes UTF-16: for ASCII, that is a zero beside each byte.
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) std::erase(text.erase(0, 2), '\0');
  return text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> pieces;
  for (size_t start, end = 0; (start = text.find_first_not_of(separators, end)) != text.npos;) {
    end = text.find_first_of(separators, start);
    pieces.push_back(text.substr(start, end - start));
  }
  return pieces;
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); i++)
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter != b[i - 1])}));
  }
  return row.back();
}

int64_t Setting::integer(int64_t least, int64_t most) const {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  if (error == std::errc() && end == value.data() + value.size() && number >= least && number <= most) return number;
  throw bad_usage(format("%s takes whole numbers from %lld to %lld, not %s.", in_quotes(name).c_str(), (long long)least,
                         (long long)most, in_quotes(value).c_str()));
}

float Setting::real(double least, double most) const {
  const std::string text(value);
  char* end;
  const double number = strtod(text.c_str(), &end);
  if (!text.empty() && end == text.c_str() + text.size() && number >= least && number <= most) return float(number);
  throw bad_usage(format("%s takes a number from %g to %g, not %s.", in_quotes(name).c_str(), least, most,
                         in_quotes(value).c_str()));
}

std::vector<int32_t> Setting::tokens() const {
  std::vector<int32_t> ids;
  for (std::string_view id : split(value, ", \t\r\n")) ids.push_back(Setting{name, id}.integer(0, INT32_MAX));
  return ids;
}

}  // namespace aiglab
