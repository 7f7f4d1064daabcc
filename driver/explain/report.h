// Explanations as --explain prints them.
#pragma once

#include "driver/explain/explanation.h"

namespace kc::driver {

std::string reportAsText(const SourceSet &sources, const Explanations &explanations);
std::string reportAsJson(const SourceSet &sources, const Explanations &explanations);

} // namespace kc::driver
