#include "runtime/shuffle/fold_table.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/abi/tuning.h"
#include "runtime/shuffle/key_census.h"
#include "runtime/values/hash.h"

namespace millrace::rt {
namespace {

/// A batch stays in the L1 cache, beside the lines that it prefetches.
constexpr std::size_t kBatchBytes = std::size_t{8} << 10;
constexpr std::size_t kMinBatch = 16;
constexpr std::size_t kBatchLongKeyBytes = std::size_t{32} << 10;
constexpr std::size_t kMinIndexCapacity = 16;

/// Equals no key: its last byte is neither a short key's size nor a long key's mark, whichever word is last.
constexpr FoldKey kNoKey{{0, FoldKey::kLongMark >> 1, 0, FoldKey::kLongMark >> 1}};

std::uint64_t hashOfLongKey(std::string_view text) {
  return rt_hash_str({.data = text.data(), .size = static_cast<std::uint32_t>(text.size()), .ownerOffset = 0});
}

std::uint64_t hashOfKeyAt(const char* stored, std::size_t words) {
  return FoldKey::isLongAt(stored, words) ? hashOfLongKey(FoldKey::textAt(stored, words))
                                          : FoldKey::load(stored, words).hash(words);
}

const char* bytesOf(const FoldKey& key) { return reinterpret_cast<const char*>(key.words.data()); }

}  // namespace

FoldTable::FoldTable(const FoldType& type, KeyCensus* census) : census_(census), type_(type) {
  if (census != nullptr) startBatching();
}

void FoldTable::drain(Task& task) {
  FoldTable* const current = std::exchange(task.fold, this);
  if (batchCount_ != 0) type_.flush(task);
  task.fold = current;
  saveEntries(task);
  *this = FoldTable(type_, census_);
}

void* FoldTable::slotOfLongKey(Task& task, Str key) {
  const std::uint64_t hash = hashOfLongKey(key.view());
  if (mode_ == Mode::Direct) return slotAfterMiss(FoldKey::ofLong(key.view(), keyWords(type_)), hash);
  if (char* last = lastItemWith(type_, hash); last != nullptr && FoldKey::textAt(last, keyWords(type_)) == key.view())
    return stateOf(type_, last);

  if (batchCount_ == batchCapacity_ || batchLongKeys_.size() - batchLongKeyBytes_ < key.size) {
    type_.flush(task);
    if (batchLongKeys_.size() < key.size) batchLongKeys_ = Block(std::max<std::size_t>(key.size, kBatchLongKeyBytes));
  }
  char* copy = batchLongKeys_.data() + batchLongKeyBytes_;
  bytes::copy<kPadding>(copy, key.data, key.size);
  batchLongKeyBytes_ += key.size;
  return appendToBatch(task, type_, FoldKey::ofLong({copy, key.size}, keyWords(type_)), hash);
}

void FoldTable::flushOutOfLine(Task& task) const { type_.flush(task); }

void* FoldTable::slotAfterMiss(const FoldKey& key, std::uint64_t hash) {
  if (char* found = find(bytesOf(key), hash)) return stateOf(type_, found);
  reserveEntries(count_ + 1);
  char* added = add(bytesOf(key), hash);
  // A batch hides only the wait for an entry's first line, at the price of filling and merging a second state.
  const std::size_t awaitedBytes = (count_ * std::min(entrySize(type_), kCacheLine)) + longKeyBytes_;
  if (awaitedBytes > tuning().foldCacheBytes || usedBytes() > tuning().foldTableBytes / 2) startBatching();
  return initialize(type_, added);
}

void FoldTable::startBatching() {
  mode_ = Mode::Batched;
  batchCapacity_ = std::clamp(kBatchBytes / entrySize(type_), kMinBatch, kMaxBatch);
  batch_ = Block(batchCapacity_ * entrySize(type_));
  rebuildIndex();
}

std::size_t FoldTable::beginFlush() {
  if (census_ != nullptr)
    census_->count({hashes_.data(), batchCount_}, batch_.data(), entrySize(type_), keyWords(type_));
  if (mode_ == Mode::Batched) {
    // Entries must not move between the guesses and their use.
    reserveEntries(count_ + batchCount_);
    guessEntries(batchCount_);
  }
  // If a merge fails, the task may yet run an earlier morsel, which must not meet states that were consumed.
  batchLongKeyBytes_ = 0;
  return std::exchange(batchCount_, 0);
}

void FoldTable::guessEntries(std::size_t count) {
  char* const none = const_cast<char*>(bytesOf(kNoKey));
  char* const entries = entries_.data();
  const std::size_t size = entrySize(type_);
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t number = index_.guess(hashes_[i]);
    char* guess = __builtin_unpredictable(static_cast<long>(number < count_)) ? entries + (number * size) : none;
    __builtin_prefetch(guess);
    __builtin_prefetch(guess + size - 1);
    guesses_[i] = guess;
  }
  if (batchLongKeyBytes_ == 0) return;
  // The first word of a short key is no address, but prefetching it is harmless and cheaper than asking.
  for (std::size_t i = 0; i < count; ++i) {
    const auto address = bytes::load<std::uintptr_t>(guesses_[i]);
    __builtin_prefetch(reinterpret_cast<const char*>(address));
    __builtin_prefetch(reinterpret_cast<const char*>(address + kPadding - 1));
  }
}

char* FoldTable::findOrMove(const char* item, std::uint64_t hash) {
  if (char* found = find(item, hash)) return found;
  const std::size_t keyBytes = keyWords(type_) * bytes::kWord;
  bytes::copy(add(item, hash) + keyBytes, item + keyBytes, stateSize(type_));
  return nullptr;
}

void FoldTable::endFlush(Task& task, std::size_t count) {
  const std::size_t bytesPerKey = count_ == 0 ? entrySize(type_) : usedBytes() / count_;
  const std::size_t capacity = std::min(tuning().foldTableKeys, tuning().foldTableBytes / bytesPerKey);
  advisor_.observe({hashes_.data(), count}, capacity);
  mode_ = advisor_.advisesFolding() ? Mode::Batched : Mode::Passing;
  if (count_ >= capacity) {
    saveEntries(task);
    advisor_.forget();
  }
}

[[gnu::always_inline]] inline char* FoldTable::find(const char* key, std::uint64_t hash) const {
  const std::size_t words = keyWords(type_);
  const std::string_view text = FoldKey::textAt(key, words);
  const auto number = index_.find(hash, count_, [&](std::size_t candidate) {
    const char* stored = entry(type_, candidate);
    if (!FoldKey::isLongAt(key, words)) return FoldKey::load(key, words).isStoredAt(stored, words);
    const std::string_view other = FoldKey::textAt(stored, words);
    return other.size() == text.size() && bytes::mismatch(other.begin(), text.begin(), text.size()) >= text.size();
  });
  return number ? entry(type_, *number) : nullptr;
}

char* FoldTable::add(const char* key, std::uint64_t hash) {
  const std::size_t words = keyWords(type_);
  if (count_ == indexCapacity_) rebuildIndex();
  char* added = entry(type_, count_);
  if (FoldKey::isLongAt(key, words)) {
    const std::string_view text = FoldKey::textAt(key, words);
    char* copy = longKeys_.reserve(text.size());
    longKeys_.commit(bytes::copy<kPadding>(copy, text.begin(), text.size()));
    longKeyBytes_ += text.size();
    FoldKey::ofLong({copy, text.size()}, words).store(added, words);
  } else {
    std::memcpy(added, key, sizeof(FoldKey));
  }
  index_.add(hash, count_++);
  return added;
}

void FoldTable::reserveEntries(std::size_t count) {
  if (count * entrySize(type_) <= entries_.size()) return;
  // Pages cost nothing until they are touched, whereas each move touches them all anew.
  constexpr std::size_t kGrowth = 4;
  const std::size_t needed = count * entrySize(type_);
  Block larger(std::min(kGrowth * needed,
                        std::max(needed, tuning().foldTableBytes) + kBatchBytes + (kMinBatch * entrySize(type_))));
  std::copy_n(entries_.data(), count_ * entrySize(type_), larger.data());
  entries_ = std::move(larger);
}

void FoldTable::rebuildIndex() {
  // Probing directly, a key that is not in the slot it prefers costs each of its rows a mispredicted branch and a call.
  // A batch's guesses miss only if a bucket overflows, and want an index that is small.
  const std::size_t slotsPerEntry = mode_ == Mode::Direct ? 32 : 3;
  const std::size_t wanted = std::max(2 * count_, kMinIndexCapacity);
  index_ = FoldIndex(std::bit_ceil(wanted * slotsPerEntry));
  indexCapacity_ = index_.slots() / slotsPerEntry;

  std::array<std::uint64_t, kMaxBatch> hashes{};
  for (std::size_t begin = 0; begin < count_; begin += hashes.size()) {
    const std::size_t count = std::min(hashes.size(), count_ - begin);
    for (std::size_t i = 0; i < count; ++i) {
      hashes[i] = hashOfKeyAt(entry(type_, begin + i), keyWords(type_));
      index_.prefetch(hashes[i]);
    }
    for (std::size_t i = 0; i < count; ++i) index_.add(hashes[i], begin + i);
  }
}

void FoldTable::saveEntries(Task& task) {
  const std::size_t count = std::exchange(count_, 0);
  std::vector<Piece> longKeys = std::exchange(longKeys_, {}).take();
  longKeyBytes_ = 0;
  index_.clear();
  auto piece = longKeys.begin();
  for (std::size_t number = 0; number < count; ++number) {
    char* saved = entry(type_, number);
    const char* keyEnd = FoldKey::textAt(saved, keyWords(type_)).end();
    save(task, type_, saved);
    // A block of keys is freed as soon as they are saved, so that the next records can have it.
    if (piece != longKeys.end() && keyEnd == piece->bytes.end()) *piece++ = {};
  }
}

}  // namespace millrace::rt
