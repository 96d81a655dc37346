#include "data/edf.h"

#include <algorithm>

namespace fogs {
namespace {

constexpr std::int64_t kLeastRead = 1 << 14;
constexpr std::int64_t kRecordsPerInterruptCheck = 256;

template <int Width>
void decode(const std::uint8_t* bytes, std::int64_t count, const EdfSignal& signal,
            double* values) {
  constexpr int sign = 1 << (8 * Width - 1);
  const double gain = signal.gain, intercept = signal.intercept;
  for (std::int64_t s = 0; s < count; ++s, bytes += Width) {
    int bits = bytes[0] | (bytes[1] << 8);
    if constexpr (Width == 3) bits |= bytes[2] << 16;
    values[s] = gain * ((bits ^ sign) - sign) + intercept;  // two's complement
  }
}

}  // namespace

EdfFile::EdfFile(const std::string& path, std::int64_t header_bytes, std::int64_t record_bytes)
    : file_(path, std::ios::binary), header_bytes_(header_bytes), record_bytes_(record_bytes) {}

const std::uint8_t* EdfFile::view(std::int64_t record, std::int64_t position, std::int64_t size) {
  const std::int64_t start = header_bytes_ + record * record_bytes_ + position;
  if (start < begin_ || start + size > end_) {
    buffer_.resize(std::max(size, kLeastRead));
    file_.clear();
    file_.seekg(start);
    file_.read(reinterpret_cast<char*>(buffer_.data()),
               static_cast<std::streamsize>(buffer_.size()));
    begin_ = start;
    end_ = start + file_.gcount();
  }
  return start + size <= end_ ? buffer_.data() + (start - begin_) : nullptr;
}

bool EdfFile::read_bytes(std::int64_t record, std::int64_t position, std::int64_t size,
                         std::uint8_t* bytes) {
  const std::uint8_t* found = view(record, position, size);
  if (found != nullptr) std::copy_n(found, size, bytes);
  return found != nullptr;
}

bool EdfFile::read_samples(const std::vector<EdfSignal>& signals, int width,
                           std::int64_t per_record, std::int64_t first, std::int64_t rows,
                           double* values, const std::function<void()>& check_interrupt) {
  for (std::int64_t row = 0; row < rows;) {
    const std::int64_t record = (first + row) / per_record;
    const std::int64_t skipped = (first + row) % per_record;
    const std::int64_t count = std::min(per_record - skipped, rows - row);
    if (record % kRecordsPerInterruptCheck == 0) check_interrupt();
    std::int64_t at = row;
    for (const EdfSignal& signal : signals) {
      const std::uint8_t* bytes = view(record, signal.position + skipped * width, count * width);
      if (bytes == nullptr) return false;
      (width == 3 ? decode<3> : decode<2>)(bytes, count, signal, values + at);
      at += rows;
    }
    row += count;
  }
  return true;
}

}  // namespace fogs
