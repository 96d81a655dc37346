// Eigen as a system header, whose warnings are not ours to fix.
#pragma once
#pragma GCC system_header

#include <Eigen/Core>
