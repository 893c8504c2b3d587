#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| wavelens_fuzz::checks::pipeline(data));

// Changing bytes at random would almost never leave a valid module.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mutant = wavelens_fuzz::mutate::valid_mutant(&String::from_utf8_lossy(&data[..size]), seed.into());
    mutant.filter(|mutant| mutant.len() <= max_size).map_or(size, |mutant| {
        data[..mutant.len()].copy_from_slice(mutant.as_bytes());
        mutant.len()
    })
});
