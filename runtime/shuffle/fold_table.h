#pragma once

// Folding on one thread. Generated code asks for a key's state and updates it in place; in the end every state has been
// saved as a record. A key may be saved many times, in any order, so whoever reads the records merges equal keys.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "runtime/abi/linkage.h"
#include "runtime/abi/task.h"
#include "runtime/abi/values.h"
#include "runtime/memory/block.h"
#include "runtime/memory/block_writer.h"
#include "runtime/shuffle/codec.h"
#include "runtime/shuffle/fold_advisor.h"
#include "runtime/shuffle/fold_index.h"
#include "runtime/shuffle/fold_key.h"

namespace millrace::rt {

/// A constant in generated code, so that after inlining the sizes are constants and the calls are direct.
/// States are aligned to 8, and are moved by copying their bytes. One may outlive the morsel, so it borrows nothing.
struct FoldType {
  /// 2 or 4. Keys of up to 8 * keyWords - 1 bytes are held inline.
  std::int64_t keyWords;
  /// A multiple of 8, which may be 0.
  std::int64_t stateSize;
  /// Owns nothing, since it is copied.
  const void* initialState;
  /// Consumes `from`.
  void (*merge)(Task&, void* into, void* from);
  /// Writes a record to the task's output, and consumes `state`. The key is followed by kPadding readable bytes.
  void (*save)(Task&, const char* key, std::int64_t keySize, void* state);
  /// Calls rt_fold_flush with this type.
  void (*flush)(Task&);
};

class KeyCensus;

/// Entries, each a key and a state, lie in the order that their keys first came, which packs the hot ones together and
/// lets the index be sparse whatever the size of a state.
class alignas(kCacheLine) FoldTable {
 public:
  enum class Mode : std::uint8_t {
    /// The table has few keys: a row probes it and gets the real state.
    Direct,
    /// A row gets a fresh state in a batch, whose cache misses then overlap as it is merged into the table.
    Batched,
    /// Keys hardly repeat: the batch is saved as it is.
    Passing,
  };

  /// A `census` is told of every row, for which the table goes without its quickest mode.
  explicit FoldTable(const FoldType& type, KeyCensus* census = nullptr);

  /// Saves every state to the output of `task`, which is the one that filled the table, and starts afresh.
  void drain(Task& task);

  [[nodiscard]] Mode mode() const { return mode_; }

  // The rest is for the functions below. `type` equals the table's own, but is known to the optimiser.

  [[gnu::always_inline]] void* slotOfShortKey(Task& task, const FoldType& type, const FoldKey& key) {
    const std::uint64_t hash = key.hash(keyWords(type));
    if (mode_ != Mode::Direct) {
      if (char* last = lastItemWith(type, hash); last != nullptr && key.isStoredAt(last, keyWords(type)))
        return stateOf(type, last);
      return appendToBatch(task, type, key, hash);
    }
    const std::size_t number = index_.guessIfSparse(hash);
    if (number < count_ && key.isStoredAt(entry(type, number), keyWords(type))) [[likely]]
      return stateOf(type, entry(type, number));
    // Only a copy has its address taken, so that the key can stay in registers.
    return slotAfterMiss(FoldKey(key), hash);
  }

  void* slotOfLongKey(Task& task, Str key);

  [[gnu::always_inline]] void flush(Task& task, const FoldType& type) {
    const std::size_t count = beginFlush();
    char* item = batch_.data();
    if (mode_ == Mode::Passing) {
      for (std::size_t i = 0; i < count; ++i, item += entrySize(type)) save(task, type, item);
    } else {
      for (std::size_t i = 0; i < count; ++i, item += entrySize(type)) {
        char* into = guesses_[i];
        if (!FoldKey::load(item, keyWords(type)).isStoredAt(into, keyWords(type))) [[unlikely]] {
          into = findOrMove(item, hashes_[i]);
          if (into == nullptr) continue;
        }
        type.merge(task, stateOf(type, into), stateOf(type, item));
      }
    }
    endFlush(task, count);
  }

 private:
  static constexpr std::size_t kMaxBatch = 256;

  static std::size_t keyWords(const FoldType& type) { return static_cast<std::size_t>(type.keyWords); }
  static std::size_t stateSize(const FoldType& type) { return static_cast<std::size_t>(type.stateSize); }
  static std::size_t entrySize(const FoldType& type) { return (keyWords(type) * bytes::kWord) + stateSize(type); }
  static char* stateOf(const FoldType& type, char* entry) { return entry + (keyWords(type) * bytes::kWord); }

  [[nodiscard]] char* entry(const FoldType& type, std::size_t number) const {
    return entries_.data() + (number * entrySize(type));
  }

  [[gnu::always_inline]] static void* initialize(const FoldType& type, char* entry) {
    char* state = stateOf(type, entry);
    if (type.stateSize != 0) std::memcpy(state, type.initialState, stateSize(type));
    return state;
  }

  [[gnu::always_inline]] static void save(Task& task, const FoldType& type, char* entry) {
    const std::string_view key = FoldKey::textAt(entry, keyWords(type));
    type.save(task, key.begin(), static_cast<std::int64_t>(key.size()), stateOf(type, entry));
  }

  /// Rows of one key often come together, as in sorted input, and then share an item.
  [[nodiscard, gnu::always_inline]] char* lastItemWith(const FoldType& type, std::uint64_t hash) const {
    if (hash != lastHash_ || batchCount_ == 0 || census_ != nullptr) [[likely]]
      return nullptr;
    return batch_.data() + ((batchCount_ - 1) * entrySize(type));
  }

  [[gnu::always_inline]] void* appendToBatch(Task& task, const FoldType& type, const FoldKey& key, std::uint64_t hash) {
    if (batchCount_ == batchCapacity_) [[unlikely]]
      flushOutOfLine(task);
    index_.prefetch(hash);
    char* item = batch_.data() + (batchCount_ * entrySize(type));
    hashes_[batchCount_++] = lastHash_ = hash;
    key.store(item, keyWords(type));
    return initialize(type, item);
  }

  /// Keeps a copy of the generated flush from being inlined at each place that asks for a slot.
  void flushOutOfLine(Task& task) const;
  void* slotAfterMiss(const FoldKey& key, std::uint64_t hash);
  /// Empties the batch, whose items stay readable, and returns how many they are.
  std::size_t beginFlush();
  void guessEntries(std::size_t count);
  /// The entry with the item's key; or null, if there was none and the item has become it.
  char* findOrMove(const char* item, std::uint64_t hash);
  void endFlush(Task& task, std::size_t count);

  [[nodiscard]] char* find(const char* key, std::uint64_t hash) const;
  /// Leaves the new entry's state unset.
  char* add(const char* key, std::uint64_t hash);
  void reserveEntries(std::size_t count);
  /// Leaves room for as many entries again.
  void rebuildIndex();
  void startBatching();
  void saveEntries(Task& task);
  [[nodiscard]] std::size_t usedBytes() const { return (count_ * entrySize(type_)) + longKeyBytes_; }

  Mode mode_ = Mode::Direct;
  FoldIndex index_;
  Block entries_;
  std::size_t count_ = 0;

  /// Items laid out as entries are.
  Block batch_;
  std::size_t batchCount_ = 0;
  std::size_t batchCapacity_ = 0;
  std::uint64_t lastHash_ = 0;
  std::array<std::uint64_t, kMaxBatch> hashes_{};
  /// For each item, something laid out as a key, which is most likely the entry with that key.
  std::array<char*, kMaxBatch> guesses_{};
  Block batchLongKeys_;
  std::size_t batchLongKeyBytes_ = 0;

  BlockWriter longKeys_;
  std::size_t longKeyBytes_ = 0;
  /// The index grows when there are this many entries.
  std::size_t indexCapacity_ = 0;
  FoldAdvisor advisor_;
  KeyCensus* census_;
  FoldType type_;
};

/// The state to update for a key of any bytes, in the task's table. It is valid until the table's next use.
/// This may write whole records to the task's output.
MR_INLINE void* rt_fold_slot(Task& task, const FoldType& type, Str key) {
  const auto words = static_cast<std::size_t>(type.keyWords);
  if (!FoldKey::isShort(key.size, words)) [[unlikely]]
    return task.fold->slotOfLongKey(task, key);
  return task.fold->slotOfShortKey(task, type, FoldKey::ofShort(key.view(), words));
}

/// As rt_fold_slot, for the 8 bytes that rt_key_put_int writes in ascending order.
MR_INLINE void* rt_fold_slot_word(Task& task, const FoldType& type, std::int64_t key) {
  const auto words = static_cast<std::size_t>(type.keyWords);
  return task.fold->slotOfShortKey(task, type, FoldKey::ofWord(codec::intKey(key), words));
}

/// As rt_fold_slot, for a key that generated code has packed into four words, of which the last byte is zero. It is
/// given back to FoldType::save as an empty key at their address.
MR_INLINE void* rt_fold_slot_packed(Task& task, const FoldType& type, std::uint64_t first, std::uint64_t second,
                                    std::uint64_t third, std::uint64_t last) {
  return task.fold->slotOfShortKey(task, type, FoldKey{{first, second, third, last}});
}

/// 32 bytes, of which the first `count` are all ones and the others zero.
MR_INLINE const char* rt_leading_mask(std::int64_t count) {
  return bytes::leadingMask(static_cast<std::size_t>(count));
}

/// Merges or saves the table's batch. Only the table calls it, through FoldType::flush.
MR_INLINE void rt_fold_flush(Task& task, const FoldType& type) { task.fold->flush(task, type); }

}  // namespace millrace::rt
