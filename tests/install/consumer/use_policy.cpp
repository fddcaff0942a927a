// Prints the size that a policy keeps, where 32 is the fastest.
#include <loopcast/policy.h>

#include <cstdio>
#include <cstdlib>
#include <loopcast/policy.hpp>

int main() {
  const long sizes[] = {128, 64, 32, 16};
  loopcast_policy* policy = loopcast_k_ary(sizes, 4);
  for (int step = 0; step < 20; ++step) {
    const long size = loopcast_decide(policy, 1000, 1);
    loopcast_observe(policy, 1.0 + static_cast<double>(std::labs(size - 32)));
  }
  std::printf("kept %ld\n", loopcast_decide(policy, 1000, 1));
  loopcast_policy_free(policy);
  return loopcast::policy::schedule_kinds().empty() ? 1 : 0;
}
