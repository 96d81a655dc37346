// The data records of an EDF or BDF file. After the header, records of one size follow each other.
// Each holds a block of samples for every signal, as little-endian integers of 2 or 3 bytes.
#pragma once

#include <cstdint>
#include <fstream>
#include <functional>
#include <string>
#include <vector>

namespace fogs {

// A signal's physical value is gain * integer + intercept.
struct EdfSignal {
  std::int64_t position;  // of its block within a record, in bytes
  double gain, intercept;
};

// Records and samples count from 0. A read returns false if the file does not hold its bytes.
class EdfFile {
 public:
  EdfFile(const std::string& path, std::int64_t header_bytes, std::int64_t record_bytes);

  // Copies `size` bytes from `position` within a record.
  bool read_bytes(std::int64_t record, std::int64_t position, std::int64_t size,
                  std::uint8_t* bytes);

  // Fills the column-major `rows` x signals matrix `values`, from sample `first` on. All signals
  // have `per_record` samples in a record, of `width` bytes each.
  bool read_samples(const std::vector<EdfSignal>& signals, int width, std::int64_t per_record,
                    std::int64_t first, std::int64_t rows, double* values,
                    const std::function<void()>& check_interrupt);

 private:
  // The bytes, valid until the next call, or null.
  const std::uint8_t* view(std::int64_t record, std::int64_t position, std::int64_t size);

  std::ifstream file_;
  std::int64_t header_bytes_, record_bytes_;
  std::vector<std::uint8_t> buffer_;
  std::int64_t begin_ = 0, end_ = 0;  // the part of the file that `buffer_` holds
};

}  // namespace fogs
