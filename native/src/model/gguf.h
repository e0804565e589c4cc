// Reads the header of a GGUF file. The file is a stranger's, so every size that it claims is checked against the bytes
// that it has. Nothing is copied: names and data point into the file.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"
#include "kernels/weight_types.h"

namespace aiglab {

struct Tensor {
  unsigned gguf_type;
  std::optional<WeightType> type;  // empty, as is `data`, if the engine does not run this type
  uint64_t width, rows;            // the first dimension, and the product of the others
  std::span<const uint8_t> data;
};

std::string name_of_gguf_type(unsigned gguf_type);

class Gguf {
 public:
  // `name` is what refusals call the file.
  Gguf(std::span<const uint8_t> bytes, std::string name);

  // Adds the tensors of a later part of a split model.
  void append(const Gguf& part);

  // Each is empty if the key is absent, and refuses a value of another kind.
  std::optional<uint64_t> whole(const std::string& key) const;
  std::optional<double> real(const std::string& key) const;
  std::optional<std::string_view> text(const std::string& key) const;
  bool is_list(const std::string& key) const;
  // Empty unless the key holds a list.
  std::vector<uint64_t> wholes(const std::string& key) const;
  // A value of any kind as the file holds it, or no bytes.
  std::span<const uint8_t> raw(const std::string& key) const;

  Refusal damaged(const std::string& why) const;
  Refusal unsupported(const std::string& what) const;

  const std::string& name() const { return name_; }
  const std::map<std::string_view, Tensor>& tensors() const { return tensors_; }

 private:
  struct Value {
    uint32_t type;
    std::span<const uint8_t> bytes;
  };

  const Value* find(const std::string& key, std::initializer_list<uint32_t> types, const char* kind) const;
  uint64_t whole_of(const std::string& key, const Value& value) const;
  void add_tensor(std::string_view name, const Tensor& tensor);

  std::string name_;
  std::map<std::string_view, Value> values_;
  std::map<std::string_view, Tensor> tensors_;
};

}  // namespace aiglab
