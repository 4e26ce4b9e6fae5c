#pragma once

// The spellings that are read with no format, because each can mean only one thing. Spaces around them are ignored, and
// the text must have padding after it.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "runtime/time/time_scanner.h"

namespace millrace::rt {

/// A column of a file is read whole or not at all, so it can also have dates such as `25.03.2024` and `3/25/2024`,
/// where only one order of day and month makes sense. A function that took those and not `03/04/2024` would lose values
/// unseen.
enum class DateSource : std::uint8_t { Text, Column };

/// The year has four digits, and comes first unless the month is a name: `2012-08-23`, `2012/8/23`, `20120823`,
/// `2012年8月23日`, `23 Aug 2012`, `23-Aug-2012` or `August 23, 2012`.
bool parseDateSpelling(std::string_view text, std::int64_t& days, DateSource source = DateSource::Text);

/// A date, perhaps followed by a T or spaces and a time: `1:02`, `01:02:03.25`, `010203` (after the T) or `1:02 PM`.
/// After the time may come `Z`, `UTC`, `GMT` or an offset. Places past the sixth must be zeros.
bool parseTimeSpelling(std::string_view text, WrittenTime& result, DateSource source = DateSource::Text);

/// In UTC if it has no offset. False if it is out of range.
bool toTimestamp(const WrittenTime& time, std::int64_t& result);

/// If the text starts as a date whose order or century is not clear: a format that it may be in, with the day first.
[[nodiscard]] std::optional<std::string> formatOfUnclearDate(std::string_view text);

}  // namespace millrace::rt
