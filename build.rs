//! Compiles the wire contract and the tool catalogue.

use std::{
    env,
    error::Error,
    fs,
    path::{Path, PathBuf},
};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    #[cfg(feature = "cli")]
    compile_protos(&out)?;
    compile_catalogue(&out)
}

/// With protox, so that no `protoc` is needed.
#[cfg(feature = "cli")]
fn compile_protos(out: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=proto");
    let files = fs::read_dir("proto/modegate/v1")?.map(|entry| entry.map(|entry| entry.path()));
    let mut files = files.collect::<Result<Vec<_>, _>>()?;
    files.sort();
    let descriptors = protox::compile(files, ["proto"])?;
    fs::write(out.join("descriptors.bin"), prost::Message::encode_to_vec(&descriptors))?;
    tonic_prost_build::configure()
        // The core has this type already, and a call borrows a list of them.
        .extern_path(".modegate.v1.Reading", "crate::call::Reading")
        .codec_path("crate::wire::Codec")
        .compile_fds(descriptors)?;
    Ok(())
}

/// Every hook reads a catalogue as it starts, and JSON reads much faster than YAML.
fn compile_catalogue(out: &Path) -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=src/call/catalogue");
    for entry in fs::read_dir("src/call/catalogue")? {
        let file = entry?;
        if file.path().extension().is_some_and(|extension| extension == "yaml") {
            let tools: serde_json::Value =
                serde_saphyr::from_str(&fs::read_to_string(file.path())?)?;
            fs::write(out.join(file.file_name()).with_extension("json"), tools.to_string())?;
        }
    }
    Ok(())
}
