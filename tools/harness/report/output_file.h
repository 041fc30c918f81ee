// Result files, which appear whole or not at all. Both functions throw std::system_error.
#pragma once

#include <string>

namespace icc::bench {

// Finds out, before a long run, whether write_whole could succeed. Leaves nothing behind.
void require_writable(const std::string& path);

void write_whole(const std::string& path, const std::string& text);

}  // namespace icc::bench
