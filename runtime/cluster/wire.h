// Plain structs as bytes, for another process of the same build.
#pragma once

#include <cstring>
#include <memory>
#include <optional>
#include <ranges>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "runtime/memory/block_writer.h"

namespace millrace::rt {

class TimeReader;

/// In a block of its own.
[[nodiscard]] inline Piece copyToPiece(std::string_view bytes, std::int64_t part = 0) {
  const auto block = std::make_shared<Block>(bytes.size());
  return {.block = block, .bytes = {block->data(), bytes.copy(block->data(), bytes.size())}, .part = part};
}

namespace wire {

template <typename T>
concept IsOptional = std::same_as<T, std::optional<typename T::value_type>>;
template <typename T>
concept CanGrow = requires(T items) { items.clear(); };
/// The receiver makes it again, from ReadOptions::dateFormat.
template <typename T>
concept IsLeftOut = std::same_as<T, std::shared_ptr<const TimeReader>>;

void forEachMember(auto& value, const auto& visit) {
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Wc++26-extensions"
  auto& [... members] = value;
#pragma clang diagnostic pop
  (visit(members), ...);
}

struct Writer {
  std::string bytes;

  template <typename T>
  void operator()(const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, __int128_t>) {
      bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else if constexpr (std::convertible_to<T, std::string_view>) {
      (*this)(value.size());
      bytes += value;
    } else if constexpr (std::same_as<T, Piece>) {
      (*this)(value.part);
      (*this)(value.bytes);
    } else if constexpr (IsOptional<T>) {
      (*this)(value.has_value());
      if (value) (*this)(*value);
    } else if constexpr (CanGrow<T>) {
      (*this)(value.size());
      for (const auto& item : value) (*this)(item);
    } else if constexpr (!IsLeftOut<T>) {
      forEachMember(value, [this](const auto& member) { (*this)(member); });
    }
  }
};

struct Reader {
  std::string_view bytes;

  template <typename T>
  [[nodiscard]] T get() {
    T value{};
    (*this)(value);
    return value;
  }

  template <typename T>
  void operator()(T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T> || std::same_as<T, __int128_t>) {
      take(sizeof value).copy(reinterpret_cast<char*>(&value), sizeof value);
    } else if constexpr (std::same_as<T, std::string>) {
      value = take(get<std::size_t>());
    } else if constexpr (std::same_as<T, Piece>) {
      const auto part = get<std::int64_t>();
      value = copyToPiece(take(get<std::size_t>()), part);
    } else if constexpr (IsOptional<T>) {
      value = get<bool>() ? T(get<typename T::value_type>()) : std::nullopt;
    } else if constexpr (CanGrow<T>) {
      for (auto count = get<std::size_t>(); count > 0; --count)
        value.insert(value.end(), get<typename T::value_type>());
    } else if constexpr (!IsLeftOut<T>) {
      forEachMember(value, [this](auto& member) { (*this)(member); });
    }
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > bytes.size()) throw std::runtime_error("a message between the job's processes was cut short");
    return std::exchange(bytes, bytes.substr(size)).substr(0, size);
  }
};

[[nodiscard]] std::string encode(const auto& value) {
  Writer writer;
  writer(value);
  return std::move(writer.bytes);
}

template <typename T>
[[nodiscard]] T decode(std::string_view bytes) {
  return Reader{bytes}.get<T>();
}

}  // namespace wire
}  // namespace millrace::rt
