// Every architecture is one file here, which describes a model's layers from its metadata.
#pragma once

#include "architectures/shape_reader.h"

namespace aiglab {

void describe_gemma2(ShapeReader& file, Shape& shape);
void describe_gemma3(ShapeReader& file, Shape& shape);
void describe_gemma4(ShapeReader& file, Shape& shape);
void describe_gpt_oss(ShapeReader& file, Shape& shape);
void describe_llama(ShapeReader& file, Shape& shape);
void describe_qwen2(ShapeReader& file, Shape& shape);
void describe_qwen2moe(ShapeReader& file, Shape& shape);
void describe_qwen3(ShapeReader& file, Shape& shape);
void describe_qwen3moe(ShapeReader& file, Shape& shape);
void describe_qwen35(ShapeReader& file, Shape& shape);
void describe_qwen35moe(ShapeReader& file, Shape& shape);
void describe_qwen4exp(ShapeReader& file, Shape& shape);

Shape read_shape(const Gguf& gguf);

}  // namespace aiglab
