#include "sim/execute/process/arena.hpp"

#include <elf.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <span>
#include <utility>

#include "common/error.hpp"
#include "models/cache/request.hpp"
#include "workloads/probes/protocol.hpp"

namespace loopcast::executing {
namespace {

constexpr std::uint64_t block_pages = 4096;

bool map_at(std::uint64_t address, std::uint64_t bytes, int flags) {
  return mmap(pointer_to(address), bytes, PROT_READ | PROT_WRITE,
              MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE | flags, -1,
              0) == pointer_to(address);
}

}  // namespace

bool Arena::map(std::uint64_t address, std::uint64_t bytes, int flags) const {
  if (!backing_) return map_at(address, bytes, flags);
  return address + bytes - base <= backing_->bytes &&
         mmap(pointer_to(address), bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
              backing_->file,
              static_cast<off_t>(backing_->offset + address - base)) == pointer_to(address);
}

std::uint64_t Arena::limit() const { return backing_ ? backing_->bytes : cost::address_space; }

/// Of the zeros that follow the file's data, only the pages that have been touched are copied.
void Arena::share_image() {
  const auto* const header = pointer_to<const Elf64_Ehdr>(probes::image_address);
  const std::span segments(pointer_to<const Elf64_Phdr>(probes::image_address + header->e_phoff),
                           header->e_phnum);
  for (const Elf64_Phdr& segment : segments) {
    if (!backing_ || segment.p_type != PT_LOAD || (segment.p_flags & PF_X) != 0 ||
        segment.p_offset == 0)
      continue;
    const std::uint64_t first = segment.p_vaddr / page_size * page_size;
    const std::uint64_t bytes = round_up(segment.p_vaddr + segment.p_memsz - first, page_size);
    std::vector<unsigned char> present(bytes / page_size);
    bool ok = mincore(pointer_to(first), bytes, present.data()) == 0;
    for (std::uint64_t page = first; page < first + bytes && ok; page += page_size) {
      if (page < segment.p_vaddr + segment.p_filesz ||
          (present[(page - first) / page_size] & 1) != 0)
        ok = pwrite(backing_->file, pointer_to(page), page_size,
                    static_cast<off_t>(backing_->offset + page - base)) == page_size;
    }
    if (!ok || ((segment.p_flags & PF_W) != 0 && !map(first, bytes, 0)))
      throw Error({}, "the program's data do not fit into this host's memory", "use fewer ranks");
  }
}

Arena::Arena(std::uint64_t image_end, const std::optional<Backing>& backing)
    : backing_(backing), end_(round_up(image_end, page_size * block_pages)) {
  if (!map(base, probes::image_address - base, 0) ||
      !map_at(probes::control_address, page_size, 0)) {
    throw Error({}, "the addresses that an executed program needs are taken in this process",
                "run each point in a process of its own");
  }
}

std::uint64_t Arena::take(std::uint64_t bytes, bool is_data) {
  if (bytes >= cost::address_space - size()) return 0;
  bytes = round_up(bytes, page_size);
  if (!map(end_, bytes, is_data ? 0 : MAP_NORESERVE)) return 0;
  if (is_data) watch(end_, bytes);
  return std::exchange(end_, end_ + bytes);
}

void Arena::release(std::uint64_t address, std::uint64_t bytes) const {
  madvise(pointer_to(address), bytes, backing_ ? MADV_REMOVE : MADV_DONTNEED);
}

void Arena::watch(std::uint64_t address, std::uint64_t bytes) {
  madvise(pointer_to(address), bytes, MADV_NOHUGEPAGE);  // Or one touch would bring 512 pages.
  for (std::uint64_t done = 0; done < bytes / page_size; done += block_pages)
    blocks_.push_back(
        {address + done * page_size, {}, std::min(block_pages, bytes / page_size - done), bytes});
}

void Arena::renew(std::uint64_t address, std::uint64_t bytes) {
  release(address, bytes);
  for (Block& block : blocks_) {
    if (block.touched.empty() && block.address < address + bytes &&
        block.address + block.untouched * page_size > address)
      block.touched.resize(block.untouched);
    const std::uint64_t end =
        std::min(address + bytes, block.address + block.touched.size() * page_size);
    for (std::uint64_t page = std::max(address, block.address); page < end; page += page_size)
      block.untouched -= 1 - std::exchange(block.touched[(page - block.address) / page_size], 1);
  }
  std::erase_if(blocks_, [](const Block& block) { return block.untouched == 0; });
  watch(address, bytes);
}

/// Each first touch is a page fault, so the search can end once it has found as many.
void Arena::find_touched(const std::function<void(std::uint64_t, std::uint64_t)>& visit) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  long left = usage.ru_minflt - std::exchange(faults_, usage.ru_minflt);
  std::array<unsigned char, block_pages> present;
  const std::size_t first = last_found_;
  for (std::size_t step = 0; step < blocks_.size() && left > 0; ++step) {
    Block& block = blocks_[(first + step) % blocks_.size()];
    if (block.touched.empty()) block.touched.resize(block.untouched);
    const std::size_t pages = block.touched.size();
    if (mincore(pointer_to(block.address), pages * page_size, present.data()) != 0 ||
        std::memcmp(present.data(), block.touched.data(), pages) == 0)
      continue;
    for (std::size_t page = 0; page < pages; ++page) {
      if ((present[page] & 1) <= block.touched[page]) continue;
      block.touched[page] = 1;
      --block.untouched;
      --left;
      visit(block.address + page * page_size - base, block.range_bytes);
      last_found_ = (first + step) % blocks_.size();
    }
  }
  if (last_found_ < blocks_.size() && blocks_[last_found_].untouched == 0)
    std::erase_if(blocks_, [](const Block& block) { return block.untouched == 0; });
}

}  // namespace loopcast::executing
