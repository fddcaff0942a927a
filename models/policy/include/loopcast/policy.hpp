// The C++ interface of loopcast::policy. It needs only the standard library.
#pragma once

#include "models/policy/allocation.hpp"
#include "models/policy/dealer.hpp"
#include "models/policy/dependence_test.hpp"
#include "models/policy/schemes.hpp"
#include "models/policy/serialization.hpp"
#include "models/policy/speculation.hpp"
#include "models/policy/tiling.hpp"
