// What meshopt 0.7 needs of the C++ library, which wasm32-unknown-unknown does not have.
// .cargo/config.toml puts this before each of its files.
#pragma once

#include <stddef.h>

#define ceilf __builtin_ceilf
#define cosf __builtin_cosf
#define floorf __builtin_floorf
#define frexpf __builtin_frexpf
#define ldexpf __builtin_ldexpf
#define log2f __builtin_log2f

// meshopt holds a few temporary blocks at a time. So each is a power of two of whole pages, taken from the
// end of memory, where Rust's allocator also takes its own, and kept for reuse.
struct alignas(16) MeshoptBlock {
    MeshoptBlock* next;
    unsigned order;
};

// Weak, so that the linker keeps one copy of each.
__attribute__((weak)) MeshoptBlock* meshopt_spare_blocks[16];

__attribute__((weak)) void* operator new(size_t size) {
    unsigned order = 0;
    while ((size_t(65536) << order) - sizeof(MeshoptBlock) < size) {
        if (++order == 16) __builtin_trap();
    }
    MeshoptBlock* block = meshopt_spare_blocks[order];
    if (block) {
        meshopt_spare_blocks[order] = block->next;
    } else {
        size_t page = __builtin_wasm_memory_grow(0, size_t(1) << order);
        if (page == size_t(-1)) __builtin_trap();
        block = reinterpret_cast<MeshoptBlock*>(page * 65536);
        block->order = order;
    }
    return block + 1;
}

__attribute__((weak)) void operator delete(void* memory) noexcept {
    if (!memory) return;
    MeshoptBlock* block = static_cast<MeshoptBlock*>(memory) - 1;
    block->next = meshopt_spare_blocks[block->order];
    meshopt_spare_blocks[block->order] = block;
}
