// Whether a heap ages: 40 minutes of frames with mixed lifetimes, from a freshly loaded level.
#include "churn.hpp"
#include "heaps.hpp"

namespace bench {
namespace {

constexpr size_t FRAMES_A_MINUTE = 60 * 60, MINUTES = 40, BYTES = room_for_mixed(10000);

// A random one of a population's blocks is replaced `a_minute` times, which sets their mean lifetime.
struct Population {
    uint32_t blocks, a_minute;
};

constexpr Population POPULATIONS[] = {
    {1000, 60 * 1000}, // a second
    {4000, 4 * 4000},  // 15 seconds
    {5000, 5000 / 5},  // 5 minutes
};
constexpr size_t LASTING = 10000, TEMPORARIES = 24; // these live to the end of their frame

template <class Heap>
class Game {
public:
    static constexpr size_t STEPS_A_MINUTE = FRAMES_A_MINUTE * TEMPORARIES + POPULATIONS[0].a_minute +
                                             POPULATIONS[1].a_minute + POPULATIONS[2].a_minute;

    explicit Game(Heap &heap) : heap_(heap) {
        for (uint32_t size : mixed_sizes(LASTING, 0))
            slots_.push_back({heap.alloc(size), size});
    }

    void plan_minute() {
        steps_.clear();
        for (size_t frame = 0; frame < FRAMES_A_MINUTE; frame++) {
            size_t start = steps_.size();
            uint32_t first = 0;
            for (Population population : POPULATIONS) {
                size_t due = (frame + 1) * population.a_minute / FRAMES_A_MINUTE -
                             frame * population.a_minute / FRAMES_A_MINUTE;
                for (; due > 0; due--)
                    steps_.push_back({first + below(population.blocks), random_size()});
                first += population.blocks;
            }
            // Among the others, so that lasting blocks land between temporary ones.
            for (size_t i = 0; i < TEMPORARIES; i++) {
                steps_.push_back({TEMPORARY, random_size()});
                std::swap(steps_.back(), steps_[start + below(uint32_t(steps_.size() - start))]);
            }
            steps_.push_back({END_OF_FRAME, 0});
        }
    }

    void play_minute() {
        Slot temporaries[TEMPORARIES];
        size_t count = 0;
        for (Step step : steps_) {
            if (step.slot == TEMPORARY) {
                temporaries[count++] = {heap_.alloc(step.size), step.size};
            } else if (step.slot != END_OF_FRAME) {
                heap_.free(slots_[step.slot].block, slots_[step.slot].size);
                slots_[step.slot] = {heap_.alloc(step.size), step.size};
            } else {
                for (; count > 0; count--)
                    heap_.free(temporaries[count - 1].block, temporaries[count - 1].size);
            }
        }
    }

    void play(size_t minutes) {
        for (; minutes > 0; minutes--) {
            plan_minute();
            play_minute();
        }
    }

private:
    static constexpr uint32_t TEMPORARY = LASTING, END_OF_FRAME = LASTING + 1;
    struct Slot {
        void *block;
        uint32_t size;
    };
    struct Step {
        uint32_t slot, size;
    };

    uint32_t below(uint32_t limit) { return uint32_t(uint64_t(engine_()) * limit >> 32); }
    uint32_t random_size() { return sizes_[below(uint32_t(sizes_.size()))]; }

    Heap &heap_;
    std::mt19937 engine_;
    std::vector<uint32_t> sizes_ = mixed_sizes(1 << 14, 1);
    std::vector<Slot> slots_;
    std::vector<Step> steps_;
};

Body mean_in_minute(size_t minute) {
    return [minute](Run &run) {
        InlinedHeap<> heap(run, BYTES);
        Game<InlinedHeap<>> game(heap);
        game.play(minute - 1);
        game.plan_minute();
        run.time(Game<InlinedHeap<>>::STEPS_A_MINUTE, [&] { game.play_minute(); });
    };
}

Body footprint_after(size_t minutes) {
    return [minutes](Run &run) {
        Measured<InlinedHeap<>> heap(run, BYTES);
        Game<Measured<InlinedHeap<>>>(heap).play(minutes);
        run.record(heap.footprint.ratio());
    };
}

// The heap has settled once most of the level's own blocks have been replaced.
void creep_once_settled(Run &run) {
    Measured<InlinedHeap<>> heap(run, BYTES);
    Game<Measured<InlinedHeap<>>> game(heap);
    game.play(10);
    double settled = heap.footprint.ratio();
    game.play(MINUTES - 10);
    run.record(heap.footprint.ratio() / settled);
}

} // namespace

void define_frame_rows(Suite &suite) {
    suite
        .row("heap/frames/mean", "An alloc and a free in 40 minutes of frames at 60 a second. Blocks of 16 B "
                                 "to 64 KiB live for a frame, a second, 15 seconds or 5 minutes.")
        .add("first minute", mean_in_minute(1))
        .add("last minute", mean_in_minute(MINUTES));
    suite.row("heap/frames/footprint", "The highest byte used so far, over the peak of live bytes.", "ratio")
        .exact()
        .add("after 1 minute", footprint_after(1))
        .add("after 40 minutes", footprint_after(MINUTES))
        .add("after 40, over after 10", creep_once_settled);
}

} // namespace bench
