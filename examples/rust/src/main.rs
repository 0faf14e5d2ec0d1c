#![forbid(unsafe_code)]

fn main() {
    if !rbbench::serve::<tag::World>() {
        println!("Here the game would open its window. Try: rbbench run -- target/release/tag");
    }
}
