// Telemetry: what each frame cost, and what each allocator held.
#ifndef NEAP_CPP_TELEMETRY_HPP
#define NEAP_CPP_TELEMETRY_HPP

#include <neap/detail/begin.hpp>

#include <neap/cpp/desc.hpp>
#include <neap/telemetry.h>

namespace neap {

/// An owning type like the allocators, without statistics of its own.
class telemetry {
public:
    static size_t bytes(uint32_t history, unsigned max_watched) {
        return neap_telemetry_bytes(history, max_watched);
    }

    telemetry(uint32_t history, unsigned max_watched, const neap_desc &from = {})
        : result_(neap_telemetry_init(&native_, history, max_watched, &from)) {}
    telemetry(const telemetry &) = delete;
    telemetry &operator=(const telemetry &) = delete;
    ~telemetry() { neap_telemetry_destroy(&native_); }

    neap_result result() const { return result_; }
    explicit operator bool() const { return result_ == NEAP_OK; }

    neap_result watch(neap_probe probe) { return neap_telemetry_watch(&native_, probe); }
    /// `on_frame` is called from C, so it must not throw.
    void listen(neap_frame_handler *on_frame, void *user = nullptr) {
        neap_telemetry_listen(&native_, on_frame, user);
    }
    void reset() { neap_telemetry_reset(&native_); }
    void begin_frame() { neap_telemetry_begin_frame(&native_); }
    const neap_frame_report *end_frame() { return neap_telemetry_end_frame(&native_); }
    const neap_frame_report *frame(uint32_t index) const { return neap_telemetry_frame(&native_, index); }
    neap_summary summary() const { return neap_telemetry_summary(&native_); }
    bool advice(unsigned index, neap_advice *out) const {
        return neap_telemetry_advice(&native_, index, out);
    }

    neap_telemetry *native() { return &native_; }
    const neap_telemetry *native() const { return &native_; }

private:
    neap_telemetry native_;
    neap_result result_;
};

} // namespace neap

#include <neap/detail/end.hpp>
#endif
