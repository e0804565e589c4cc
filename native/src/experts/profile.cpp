#include "experts/profile.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <numeric>

#include "base/text.h"

namespace aiglab {
namespace {

constexpr std::string_view kFormat = "aiglab-expert-profile-1";

// The shape, and FNV-1a over the start of every router. Quantising leaves routers alone, so one profile serves all
// quantisations of a model.
std::string name_of(const Model& model) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const Layer& layer : std::span(model.layers).first(model.depth)) {
    const std::span<const uint8_t> router = layer.mixture.router.bytes();
    for (uint8_t byte : router.first(std::min<size_t>(router.size(), 8192))) hash = (hash ^ byte) * 0x100000001b3;
  }
  return format("%s-%dx%d-%016llx", model.architecture, model.depth, model.experts.count, (unsigned long long)hash);
}

// Returns the name of a new file beside `path`.
std::string write_beside(const std::string& path, const std::string& text) {
  struct stat status;
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode))
    throw Refusal{"cannot_write", path + " exists and is not a plain file.", "Choose another place."};
  const std::string temporary = format("%s.%d.tmp", path.c_str(), int(getpid()));
  FILE* file = fopen(temporary.c_str(), "w");
  const bool is_written = file && fputs(text.c_str(), file) >= 0;
  if (file && fclose(file) == 0 && is_written) return temporary;
  const Refusal refusal = cannot_write(path);
  remove(temporary.c_str());
  throw refusal;
}

}  // namespace

std::vector<float> read_profile(const std::string& path, const Model& model) {
  const auto refusal = [&](const std::string& what) {
    return Refusal{"unreadable_input", path + " is " + what + ".",
                   "Write one for this model with --write-expert-profile."};
  };
  const std::string text = read_ascii(path), name = name_of(model);
  const std::vector<std::string_view> words = split(text, " \t\r\n");
  if (!words.empty() && words[0] != kFormat && words[0].starts_with(kFormat.substr(0, kFormat.size() - 1)))
    throw refusal("a profile in the format of a newer aiglab");
  if (words.size() < 2 || words[0] != kFormat) throw refusal("not an expert profile");
  if (words[1] != name)
    throw refusal("the profile of another model: " + in_quotes(words[1]) + ", not " + in_quotes(name));
  const size_t experts = model.experts.count;
  if (words.size() != 2 + model.depth * experts) throw refusal("damaged: it lacks one count for each expert");

  std::vector<float> shares;
  for (std::string_view word : std::span(words).subspan(2)) shares.push_back(Setting{path, word}.integer(0, 1ll << 53));
  for (auto layer = shares.begin(); layer != shares.end(); layer += experts) {
    const double tokens = std::max(1.0, std::accumulate(layer, layer + experts, 0.0) / model.experts.used);
    std::for_each(layer, layer + experts, [&](float& count) { count /= tokens; });
  }
  return shares;
}

void write_profile(const std::string& path, const Model& model, std::span<const uint64_t> choices) {
  std::string text = std::string(kFormat) + " " + name_of(model);
  for (size_t i = 0; i < choices.size(); i++)
    text += (i % model.experts.count ? " " : "\n") + std::to_string(choices[i]);
  if (rename(write_beside(path, text + "\n").c_str(), path.c_str()) != 0) throw cannot_write(path);
}

void check_profile_place(const std::string& path) { remove(write_beside(path, "").c_str()); }

}  // namespace aiglab
