//! Building for Windows with MinGW, and testing under Wine.

use std::process::Command;

use anyhow::Context;

use super::{conda, cross_cargo, folder, ignored_test};
use crate::packages;
use crate::process::{finish, output_of};

const TARGET: &str = "x86_64-pc-windows-gnu";
const COMPILER: &str = "x86_64-w64-mingw32-gcc";
/// The tests of the command line, files, the watcher and autosave.
const TESTS: &str = "platforms:: commands:: live:: editing:: scenes:: cache:: released::land export::replacing no_code:: --skip processes::";

/// The C source of a stand-in for `ProcessPrng`. Rust's library takes its random numbers from that, and Wine 8 lacks it.
const PROCESS_PRNG: &str = "#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return SystemFunction036(bytes, count); }
";

pub fn test() -> anyhow::Result<()> {
    packages::install(packages::FOR_WINDOWS)?;
    let libraries = folder().join("dlls");
    let start_up = conda()?.join("lib/rustlib").join(TARGET).join("lib");
    std::fs::create_dir_all(&libraries)?;
    std::fs::create_dir_all(&start_up)?;
    std::fs::write(libraries.join("prng.c"), PROCESS_PRNG)?;
    finish(
        Command::new(COMPILER)
            .args("-shared prng.c -o bcryptprimitives.dll -ladvapi32".split(' '))
            .current_dir(&libraries),
    )?;
    // The linker is given these start-up objects. They can be empty, since only a 32-bit program needs their contents.
    for name in ["rsbegin.o", "rsend.o"] {
        finish(Command::new(COMPILER).args(["-c", "-x", "c", "/dev/null", "-o"]).arg(start_up.join(name)))?;
    }
    // The tests compare images with a C++ library.
    for name in ["libstdc++-6.dll", "libgcc_s_seh-1.dll"] {
        let found =
            output_of(Command::new(COMPILER).arg(format!("-print-file-name={name}"))).context("MinGW is missing")?;
        std::fs::copy(found.trim(), libraries.join(name))?;
    }

    let in_wine = |command: &mut Command| {
        command.env("WINEPREFIX", folder().join("wine")).env("WINEPATH", &libraries).env("WINEDEBUG", "-all");
        finish(
            command.env("WINEDLLOVERRIDES", "mscoree,mshtml=").env("CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER", "wine"),
        )
    };
    let tests = cross_cargo(&format!("test --package talweg --test integration -- {TESTS}"), TARGET)?;
    // Wine offers Vulkan only where it has a display.
    let mut on_display = Command::new("xvfb-run");
    on_display.arg("--auto-servernum").arg(tests.get_program()).args(tests.get_args()).current_dir(crate::root());
    in_wine(on_display.envs(tests.get_envs().filter_map(|(name, value)| Some((name, value?)))))?;
    in_wine(Command::new("wineserver").arg("--wait"))?;
    in_wine(ignored_test("under_wine").env("TALWEG_EXE", folder().join("build").join(TARGET).join("debug/talweg.exe")))
}
