// In the `sanitize` build, each file would spend most of its time on its own copy of all of std::format.
// libstdc++ holds one, which it declares only for C++20.
#pragma once

#include <format>

extern template std::format_context::iterator std::__format::__do_vformat_to<char, 1>(std::format_context::iterator,
                                                                                      std::string_view,
                                                                                      std::format_context&);
extern template std::wformat_context::iterator std::__format::__do_vformat_to<wchar_t, 1>(
    std::wformat_context::iterator, std::wstring_view, std::wformat_context&);
