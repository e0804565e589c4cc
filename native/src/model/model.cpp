#include "model/model.h"

#include <algorithm>

#include "architectures/architectures.h"
#include "model/weight_reader.h"

namespace aiglab {
namespace {

Gguf open_parts(const std::string& path, std::list<OpenFile>& files) {
  const auto open = [&](const std::string& file) { return Gguf(files.emplace_back(file).bytes(), file); };
  Gguf gguf = open(path);

  const uint64_t parts = gguf.whole("split.count").value_or(1);
  const auto ending = [&](uint64_t part) { return format("-%05d-of-%05d.gguf", int(part + 1), int(parts)); };
  if (parts > 1 && (gguf.whole("split.no") != 0u || !path.ends_with(ending(0)))) {
    throw Refusal{"bad_model", path + " is one part of a split model, but not the first under its own name.",
                  "Name the file that ends in " + ending(0) + ", with the other parts beside it."};
  }
  for (uint64_t i = 1; i < parts; i++) {
    const Gguf part = open(path.substr(0, path.size() - ending(0).size()) + ending(i));
    if (part.whole("split.no") != i || part.whole("split.count") != parts)
      throw bad_model(part.name() + " is not the part that its name says.");
    gguf.append(part);
  }
  return gguf;
}

// The first thing in which a draft layer's file differs from the model's, if any.
std::optional<std::string> find_mismatch(const Gguf& draft, const Gguf& trunk, const Model& model) {
  const std::string_view architecture = draft.text("general.architecture").value_or("");
  if (architecture != model.architecture)
    return "its architecture is " + in_quotes(architecture) + ", not " + in_quotes(model.architecture);
  const Shape shape = read_shape(draft);
  for (const auto& [key, value] : shape.terms) {
    const auto ours = model.terms.find(key);
    if (ours != model.terms.end() && ours->second != value)
      return format("its %s is %.9g, not %.9g", key.c_str(), value, ours->second);
  }
  if (shape.depth != model.depth) return format("it follows %d layers, not %d", shape.depth, model.depth);
  const auto embedding = draft.tensors().find("token_embd.weight");
  if (embedding != draft.tensors().end() && embedding->second.rows != uint64_t(model.vocabulary))
    return format("its vocabulary has %llu tokens, not %d", (unsigned long long)embedding->second.rows,
                  model.vocabulary);
  const auto theirs = draft.raw("tokenizer.ggml.tokens"), ours = trunk.raw("tokenizer.ggml.tokens");
  if (!theirs.empty() && !ours.empty() && !std::equal(theirs.begin(), theirs.end(), ours.begin(), ours.end()))
    return "its tokenizer.ggml.tokens are other tokens";
  return std::nullopt;
}

void add_draft_layer(const Gguf& draft, const Gguf& trunk, Model& model) {
  constexpr char kRemedy[] = "Give --mtp-gguf the draft layer that was published with this model.";
  if (const auto mismatch = find_mismatch(draft, trunk, model))
    throw Refusal{"bad_model", draft.name() + " is no draft layer for " + trunk.name() + ": " + *mismatch + ".",
                  kRemedy};
  WeightReader reader(draft, model);
  if (!reader.has_draft_layer()) {
    throw Refusal{"bad_model",
                  format("%s has no draft layer: it lacks blk.%d.nextn.eh_proj.", draft.name().c_str(), model.depth),
                  kRemedy};
  }
  reader.read_draft_layer();
}

}  // namespace

const OpenFile* Model::file_of(const uint8_t* bytes) const {
  for (const OpenFile& file : files)
    if (file.contains(bytes)) return &file;
  return nullptr;
}

Model read_model(const Gguf& gguf, bool wants_draft_layer) {
  Model model{};
  static_cast<Shape&>(model) = read_shape(gguf);
  WeightReader(gguf, model).read_trunk();
  WeightReader reader(gguf, model);
  if (wants_draft_layer && reader.has_draft_layer()) reader.read_draft_layer();
  return model;
}

Model load_model(const std::string& path, const DraftLayerSource& source) {
  std::list<OpenFile> files;
  const Gguf gguf = open_parts(path, files);
  Model model = read_model(gguf, source.is_wanted && source.file.empty());
  if (source.is_wanted && !source.file.empty()) add_draft_layer(open_parts(source.file, files), gguf, model);
  model.files = std::move(files);
  return model;
}

}  // namespace aiglab
