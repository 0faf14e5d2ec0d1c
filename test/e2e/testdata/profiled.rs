//! A fault for profiled.c that spends its time in Rust's standard library.

mod crowd {
    pub struct Crowd(pub Vec<u32>);

    impl Crowd {
        #[inline(never)]
        pub fn rank(&mut self) {
            self.0.sort(); /* in profiled::crowd::Crowd::rank */
            std::hint::black_box(self);
        }
    }
}

#[no_mangle]
pub extern "C" fn rust_fault() {
    crowd::Crowd((0..2_000_000u32).map(|i| i.wrapping_mul(i).wrapping_mul(2_654_435_761)).collect()).rank();
}
