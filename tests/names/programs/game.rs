// Allocates only through the standard library.
use std::collections::{BTreeMap, HashMap};
use std::ptr::read_volatile;

extern "C" {
    fn sched_yield() -> i32;
}

fn keep<T>(value: T) {
    unsafe { read_volatile(&value as *const T as *const usize) };
    unsafe { read_volatile(&&value) };
}

struct World<T>(T);

impl<T: Clone> World<T> {
    #[inline(never)]
    fn visible(&self, count: usize) {
        keep((0..count).map(|_| self.0.clone()).collect::<Vec<_>>()); // at: visible
    }
}

trait Label {
    fn label(&self);
}

impl Label for World<u64> {
    #[inline(never)]
    fn label(&self) {
        keep(format!("world {}", self.0).to_uppercase().as_bytes().to_vec()); // at: label
    }
}

#[inline(never)]
fn index(count: usize) {
    keep((0..count).zip(0..).collect::<HashMap<_, i32>>().into_iter().collect::<BTreeMap<_, _>>()); // at: index
}

fn main() {
    for frame in 0..10 {
        World(frame as u64).visible(100 + frame);
        World(frame as u64).label();
        index(20 + frame);
        unsafe { sched_yield() };
    }
}
