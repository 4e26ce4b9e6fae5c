// What a job and `mrc` exit with, other than 0.
#pragma once

namespace millrace::rt {

inline constexpr int kFailedJob = 1;
/// The script or the command line.
inline constexpr int kWrongInput = 2;

}  // namespace millrace::rt
