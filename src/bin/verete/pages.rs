//! Asking for huge pages.
//!
//! A run that makes many facts spends a fifth of its time having memory mapped, 4 KiB at a time. glibc's allocator can
//! ask Linux for 2 MiB at a time instead, but it is told so only through the environment, before the process starts.

/// Starts the process afresh with huge pages. Returns if that cannot be done, or the allocator is tuned already.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub fn restart_with_huge_pages() {
    use std::os::unix::process::CommandExt;
    use std::{env, process};

    const VARIABLE: &str = "GLIBC_TUNABLES";
    // The heap grows by 4 MiB at a time, and holds all blocks below 2 MiB, since only whole huge pages help.
    const TUNING: &str = "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=4194304:glibc.malloc.mmap_threshold=2097152";
    // A process with raised rights has the first taken out of its environment, and must not start again for ever.
    const MARK: &str = "VERETE_RESTARTED";

    if let (None, None, Ok(program)) = (env::var_os(VARIABLE), env::var_os(MARK), env::current_exe()) {
        let mut arguments = env::args_os();
        let name = arguments.next().unwrap_or_default();
        // Failing costs only speed.
        drop(process::Command::new(program).arg0(name).args(arguments).envs([(VARIABLE, TUNING), (MARK, "1")]).exec());
    }
}

#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub fn restart_with_huge_pages() {}
