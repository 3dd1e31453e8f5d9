// A real game's heap calls, in a form that is quick to replay.
#pragma once

#include "harness/work.hpp"

#include <algorithm>

namespace bench {

// Small, and with few slots, so that reading the script costs little beside the calls.
struct Call {
    enum Kind : uint8_t { ALLOC, FREE, RESIZE, ALLOC_ALIGNED, FREE_ALIGNED };
    uint32_t size;
    uint32_t slot : 24;
    uint32_t kind : 3;
    uint32_t align_bits : 5;
};

class Script {
public:
    std::vector<Call> calls;
    std::vector<Call> leftovers; ///< the free of each block that is still live at the end
    size_t peak = 0;

    /// Of traces/NAME.trace.gz. Any size above `largest` is cut down to that.
    explicit Script(const std::string &name, uint64_t largest = UINT32_MAX)
        : Script(read_trace(name), largest) {}

    explicit Script(const std::vector<trace_event> &events, uint64_t largest = UINT32_MAX) {
        for (trace_event event : events) {
            event.size = std::min(event.size, largest);
            event.old_size = std::min(event.old_size, largest);
            if (event.action != TRACE_END_FRAME)
                add(event);
        }
        for (uint32_t slot : spare_slots_)
            frees_[slot].kind = Call::ALLOC;
        std::copy_if(frees_.begin(), frees_.end(), std::back_inserter(leftovers),
                     [](Call call) { return call.kind != Call::ALLOC; });
    }

    size_t slot_count() const { return frees_.size(); }

private:
    uint32_t take_slot() {
        if (spare_slots_.empty()) {
            frees_.emplace_back();
            return uint32_t(frees_.size() - 1);
        }
        uint32_t slot = spare_slots_.back();
        spare_slots_.pop_back();
        return slot;
    }

    void add(const trace_event &event) {
        if (event.action == TRACE_ALLOC)
            slots_.push_back(take_slot());
        uint32_t slot = slots_[event.block];
        if (event.action == TRACE_FREE) {
            calls.push_back(frees_[slot]);
            spare_slots_.push_back(slot);
            live_ -= event.size;
            return;
        }
        bool is_resize = event.action == TRACE_RESIZE, is_aligned = !is_resize && event.align > 16;
        Call call{std::max(uint32_t(event.size), 1U), slot & 0xFFFFFF, Call::ALLOC, 0}; // it gets a byte
        if (is_resize)
            call.kind = Call::RESIZE;
        if (is_aligned) {
            call.kind = Call::ALLOC_ALIGNED;
            call.align_bits = unsigned(__builtin_ctz(event.align)) & 31;
        }
        calls.push_back(call);
        call.kind = is_aligned ? Call::FREE_ALIGNED : Call::FREE;
        frees_[slot] = call;
        live_ += event.size - (is_resize ? event.old_size : 0);
        peak = std::max(peak, live_);
    }

    std::vector<uint32_t> slots_, spare_slots_;
    std::vector<Call> frees_; // of each slot's block
    size_t live_ = 0;
};

template <class Heap, class Calls>
void replay(Heap *heap, const Calls &calls, void **blocks) {
    for (const Call &call : calls) {
        void *&block = blocks[call.slot];
        if (call.kind == Call::ALLOC)
            block = heap->alloc(call.size);
        else if (__builtin_expect(call.kind == Call::FREE, 1))
            heap->free(block, call.size);
        else if (call.kind == Call::RESIZE)
            block = heap->resize(block, call.size);
        else if (call.kind == Call::ALLOC_ALIGNED)
            block = heap->alloc_aligned(call.size, size_t(1) << call.align_bits);
        else
            heap->free_aligned(block);
    }
}

} // namespace bench
