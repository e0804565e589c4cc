#include "architectures/architectures.h"

namespace aiglab {
namespace {

constexpr std::pair<const char*, void (*)(ShapeReader&, Shape&)> kArchitectures[] = {
    {"gemma2", describe_gemma2},     {"gemma3", describe_gemma3},       {"gemma4", describe_gemma4},
    {"gpt-oss", describe_gpt_oss},   {"llama", describe_llama},         {"qwen2", describe_qwen2},
    {"qwen2moe", describe_qwen2moe}, {"qwen3", describe_qwen3},         {"qwen3moe", describe_qwen3moe},
    {"qwen35", describe_qwen35},     {"qwen35moe", describe_qwen35moe}, {"qwen4exp", describe_qwen4exp},
};

}  // namespace

Shape read_shape(const Gguf& gguf) {
  const auto wanted = gguf.text("general.architecture");
  if (!wanted) throw gguf.damaged("it names no architecture");
  for (const auto& [name, describe] : kArchitectures) {
    if (*wanted != name) continue;
    Shape shape{};
    shape.architecture = name;
    ShapeReader file(gguf, shape);
    describe(file, shape);
    file.check();
    return shape;
  }
  throw gguf.unsupported("the architecture " + in_quotes(*wanted));
}

}  // namespace aiglab
