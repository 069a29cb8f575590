#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| verete_fuzz::nets(input));
