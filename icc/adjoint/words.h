// Working memory for values, derivatives or packed bytes. It starts uninitialised.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace icc::ampi {

class Words {
 public:
  Words() = default;
  explicit Words(std::int64_t count) : count_(count), words_(new double[count]) {}

  static Words for_bytes(std::int64_t bytes) { return Words((bytes + 7) / 8); }

  std::int64_t size() const { return count_; }
  double* data() const { return words_.get(); }
  std::byte* bytes() const { return reinterpret_cast<std::byte*>(words_.get()); }

 private:
  std::int64_t count_ = 0;
  std::unique_ptr<double[]> words_;
};

}  // namespace icc::ampi
