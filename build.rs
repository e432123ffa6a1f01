//! The demo, the template and the type stubs are built into the binary, so a change to them must rebuild it.

fn main() {
    for folder in ["scripts", "assets", "template", "types"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
