// The least of job systems. All that the allocators need from yours is each worker's number.
#pragma once

#include <functional>
#include <pthread.h>
#include <thread>

constexpr unsigned WORKERS = 3;

class jobs {
public:
    jobs() {
        pthread_barrier_init(&barrier_, nullptr, WORKERS);
        for (unsigned worker = 1; worker < WORKERS; worker++)
            threads_[worker - 1] = std::thread([this, worker] {
                while (take_part(worker)) {
                }
            });
    }
    ~jobs() {
        job_ = nullptr;
        take_part(0);
        for (std::thread &thread : threads_)
            thread.join();
        pthread_barrier_destroy(&barrier_);
    }

    /// Calls `job(worker)` on every worker, and waits for them all.
    template <class Job>
    void run(Job job) {
        job_ = std::ref(job); // a reference needs no allocation
        take_part(0);
    }

private:
    bool take_part(unsigned worker) {
        pthread_barrier_wait(&barrier_);
        if (!job_)
            return false;
        job_(worker);
        pthread_barrier_wait(&barrier_);
        return true;
    }

    pthread_barrier_t barrier_{};
    std::function<void(unsigned)> job_;
    std::thread threads_[WORKERS - 1];
};
