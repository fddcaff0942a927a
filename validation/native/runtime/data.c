// The contents of arrays: seeded values for what a program leaves unset, and given values.
#include <math.h>

#include "parts.h"

static void store_integer(char* address, long bytes, int64_t value) {
  if (bytes == 1) *(int8_t*)address = value;
  if (bytes == 2) *(int16_t*)address = value;
  if (bytes == 4) *(int32_t*)address = value;
  if (bytes == 8) *(int64_t*)address = value;
}

static void store_float(char* address, long bytes, double value) {
  if (bytes == 4) *(float*)address = value;
  if (bytes == 8) *(double*)address = value;
  if (bytes == 16) *(long double*)address = value;
}

/// The file holds, for each such array in turn, a count and so many 64-bit integers.
void lc_read_values(const struct lc_block* block) {
  static FILE* file;
  if (!file) file = fopen(getenv("LOOPCAST_VALUES"), "rb");
  const size_t bytes = lc_objects[block->object].element_bytes;
  int64_t count, value;
  if (!file || fread(&count, sizeof count, 1, file) != 1) lc_fail("cannot read the given values");
  for (int64_t at = 0; at < count; ++at) {
    if (fread(&value, sizeof value, 1, file) != 1) lc_fail("cannot read the given values");
    if ((at + 1) * bytes <= block->bytes) store_integer(block->address + at * bytes, bytes, value);
  }
}

int lc_is_zero(const struct lc_block* block) {
  return block->bytes > 0 && block->address[0] == 0 &&
         memcmp(block->address, block->address + 1, block->bytes - 1) == 0;
}

/// Values lie in (0, 1], and a square matrix is symmetric with a dominant diagonal, which suits
/// factorizations. The small kind is divided by the length of a row, which suits recurrences and
/// repeated products.
void lc_seed(const struct lc_block* block) {
  if (block->object < 0 || block->zeroed) return;
  const struct lc_object* object = &lc_objects[block->object];
  int wanted = 0;
  for (int at = 0; at < object->leaf_count; ++at) {
    wanted |= object->flags & (object->leaves[at].floating ? LC_SEED_FLOATS : LC_SEED_INTEGERS);
  }
  if (!wanted || !lc_is_zero(block)) return;

  static unsigned long* blocks_seeded;  // By object: the rows of a jagged array must differ.
  if (!blocks_seeded) blocks_seeded = lc_need(calloc(lc_object_count, sizeof *blocks_seeded));
  if (blocks_seeded[block->object] == 0) printf("seeded %d\n", block->object);
  const uint64_t seed = lc_mix(lc_mix(lc_option("LOOPCAST_SEED")) + object->salt) +
                        lc_mix(blocks_seeded[block->object]++);
  const int small = lc_option("LOOPCAST_SMALL_VALUES");
  const size_t count = block->bytes / object->element_bytes;
  const size_t side = llround(sqrt(count));
  // An array of one dimension may be a flattened matrix.
  const int square = count > 1 && side * side == count &&
                     ((size_t)object->columns == side || (object->columns == 0 && !small));
  const double scale = small ? 0.5 / (object->columns ? (size_t)object->columns : count) : 1;

  for (size_t at = 0, row = 0, column = 0; at < count; ++at) {
    uint64_t bits = seed + (square && column > row ? column * side + row : at);
    const double diagonal = square && row == column ? side : 0;
    for (const struct lc_leaf* leaf = object->leaves; leaf < object->leaves + object->leaf_count;
         ++leaf) {
      char* address = block->address + at * object->element_bytes + leaf->offset;
      for (long part = 0; part < leaf->count; ++part, address += leaf->bytes) {
        bits = lc_mix(bits);
        if (leaf->floating && object->flags & LC_SEED_FLOATS) {
          store_float(address, leaf->bytes, scale * (diagonal + ((bits >> 44) + 1) * 0x1p-20));
        } else if (!leaf->floating && object->flags & LC_SEED_INTEGERS) {
          store_integer(address, leaf->bytes, 1 + bits % 9);  // Safe to divide by.
        }
      }
    }
    if (++column == side) column = 0, ++row;
  }
}

int lc_is_finite(const struct lc_block* block) {
  const struct lc_object* object = &lc_objects[block->object];
  const size_t count = block->bytes / object->element_bytes;
  for (const struct lc_leaf* leaf = object->leaves; leaf < object->leaves + object->leaf_count;
       ++leaf) {
    for (size_t at = 0; leaf->floating && at < count; ++at) {
      const char* address = block->address + at * object->element_bytes + leaf->offset;
      for (long part = 0; part < leaf->count; ++part, address += leaf->bytes) {
        if (leaf->bytes == 4 && !isfinite(*(const float*)address)) return 0;
        if (leaf->bytes == 8 && !isfinite(*(const double*)address)) return 0;
        if (leaf->bytes == 16 && !isfinite(*(const long double*)address)) return 0;
      }
    }
  }
  return 1;
}
