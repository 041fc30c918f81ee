// Working memory for values, derivatives or packed bytes. It starts uninitialised.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace icc::ampi {

class Words {
 public:
  Words() = default;
  explicit Words(std::int64_t count) : byte_count_(8 * count), words_(new double[count]) {}

  static Words for_bytes(std::int64_t bytes) {
    Words words((bytes + 7) / 8);
    words.byte_count_ = bytes;
    return words;
  }

  std::int64_t size() const { return (byte_count_ + 7) / 8; }
  std::int64_t byte_count() const { return byte_count_; }
  double* data() const { return words_.get(); }
  std::byte* bytes() const { return reinterpret_cast<std::byte*>(words_.get()); }

 private:
  std::int64_t byte_count_ = 0;
  std::unique_ptr<double[]> words_;
};

}  // namespace icc::ampi
